"""The tutorial's commands run as they stand, and what it says of their results is so."""

import json
import re
import shlex

import pytest

from manual import DOCS, blocks, quoted, table

PAGE = "tutorial.md"


QUICKER = {"compare": ["--response-minutes", "0"]}  # the page's command judges for three minutes


def test_the_recurrent_learner_is_under_100_lines():
    (learner,) = blocks(PAGE, "python")
    assert len(learner.splitlines()) < 100


@pytest.mark.slow
def test_the_tutorial_from_start_to_end(hotdog, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    saved = re.findall(r"Save \w+ as `(.*?)`:\n\n```\w+\n(.*?)```", (DOCS / PAGE).read_text(), re.S)
    for name, text in saved:
        (tmp_path / name).write_text(text)
    printed = {}
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        arguments += QUICKER.get(arguments[0], [])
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

    assert "The costliest case" in printed["exploit", "runs/ppo/seed-0"]
    assert (tmp_path / "tutorial.png").read_bytes().startswith(b"\x89PNG")
    assert (
        json.loads((tmp_path / "runs/gru/seed-2/settings.json").read_text())["settings"]["memory"]
        == 8
    )
    again = ["runs/ppo", "runs/gru", "--trust-code", "--json", *QUICKER["compare"]]
    comparison = json.loads(hotdog("compare", *again)[1])
    ppo, gru = comparison["methods"]
    assert (comparison["measure"]["name"], ppo["lower_bound"], gru["lower_bound"]) == (
        "exact",
        False,
        True,
    )
    assert len(ppo["runs"]) == len(gru["runs"]) == 3
    assert 0.52 < comparison["head_to_head"][0][1]["value"] < 0.62  # an untrained GRU loses 85%
