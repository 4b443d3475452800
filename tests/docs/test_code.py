"""The README runs as written, the manual's Python runs, and its commands' flags exist."""

import re
import shlex

import pytest

from hotdog_app.commands import dispatch
from manual import DOCS, blocks

README = "../README.md"
RUN_ELSEWHERE = {"tutorial.md", "jax.md", "offline.md"}
PAGES = sorted(page.name for page in DOCS.glob("*.md"))


def commands(page):
    lines = (shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).splitlines())
    return [arguments for program, *arguments in lines if program == "hotdog"]


@pytest.mark.slow
def test_the_readme_from_start_to_end(hotdog, capsys):
    for block in blocks(README, "python"):
        exec(block, {})
    assert "player_3" in capsys.readouterr().out
    for arguments in commands(README):
        status, out, err = hotdog(*arguments, keys="s\nd\na\n" * 200)
        assert status == 0, err
        if arguments[0] == "bench":  # `random` wins 1%
            assert float(re.search(r"mine\S* +([\d.]+)%", out)[1]) > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in RUN_ELSEWHERE and blocks(page, "python")]
)
def test_a_pages_python_runs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != "tutorial.md" and commands(page)]
)
def test_a_pages_commands_parse(page):
    for arguments in commands(page):
        assert dispatch._parser().parse_args(arguments).run
