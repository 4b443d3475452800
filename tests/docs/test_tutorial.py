"""The tutorial's commands run as they stand, and what it says of their results is so."""

import json
import re
import runpy
import shlex

import pytest
import torch

from manual import DOCS, blocks, quoted, table

PAGE = "tutorial.md"


@pytest.fixture
def own_threads():
    """The tutorial's script sets torch's, for a process that it expects to have to itself."""
    before = torch.get_num_threads()
    yield
    torch.set_num_threads(before)


@pytest.mark.slow
def test_the_tutorial_from_start_to_end(hotdog, tmp_path, own_threads):
    saved = re.findall(r"Save \w+ as `(.*?)`:\n\n```\w+\n(.*?)```", (DOCS / PAGE).read_text(), re.S)
    for name, text in saved:
        (tmp_path / name).write_text(text)
    printed = {}
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            runpy.run_path(*arguments, run_name="__main__")
            continue
        status, out, err = hotdog(*arguments, keys="s\nd\na\n" * 100)
        assert (program, status) == ("hotdog", 0), err
        printed[tuple(arguments[:2])] = out

    assert "Review" in printed["play", "--rules"]
    for names, _ in table(PAGE, "File"):
        assert all((tmp_path / "runs/ppo/seed-0" / name).exists() for name in quoted(names))
    wins = re.search(r"seed-0 +([\d.]+)%", printed["bench", "runs/ppo/seed-0"])[1]
    assert float(wins) > 52
    for agent, stated, _ in table(PAGE, "Agent"):
        found = float(re.search(r"exploitability ([\d.]+)", printed["exploit", *quoted(agent)])[1])
        if stated.startswith("about "):  # it was trained, so another processor gives another
            assert 1 / 2.5 < found / float(stated.removeprefix("about ")) < 2.5
        else:
            assert f"{found:.3f}" == stated

    assert (tmp_path / "tutorial.png").read_bytes().startswith(b"\x89PNG")
    comparison = json.loads(hotdog("compare", "runs/ppo", "runs/reinforce", "--json")[1])
    assert (comparison["measure"]["name"], comparison["caveats"]) == ("exact", [])
    assert [len(method["runs"]) for method in comparison["methods"]] == [3, 3]
    ppo, reinforce = (
        [point["mean"]["value"] for point in method["curve"]] for method in comparison["methods"]
    )
    assert len(ppo) == len(reinforce) == 4
    assert 2 * ppo[-1] < reinforce[-1] < reinforce[0]
