"""All that a decision depends on is in view, with nothing over it."""

import pytest

from browsing import LAPTOP, PHONE, needs_browser, press, settled, start
from hotdog_agents.policies import save_network
from hotdog_env import Rules
from support import random_network

pytestmark = [needs_browser, pytest.mark.slow]

ON_ITS_SIDE = {"width": 640, "height": 360}
OUT_OF_VIEW = """() => {
  const table = "#round, #dice svg, #track, .who b, .seat .coins svg, .score";
  const parts = [...document.querySelectorAll(`${table}, #prompt, #actions button`)];
  const isInView = (part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const isOnTopAt = (y) => part.contains(document.elementFromPoint((left + right) / 2, y));
    const isWhole = left >= 0 && right <= innerWidth && part.scrollWidth <= part.clientWidth + 1;
    return isWhole && isOnTopAt(top + 1) && isOnTopAt(bottom - 1);
  };
  return parts.filter((part) => !isInView(part)).map((part) => part.outerHTML);
}"""


def test_four_players_with_long_names_fit_every_screen(visit, serve, tmp_path):
    methods = ["ppo", "nfsp", "dqn"]
    runs = [str(tmp_path / method / "self-play/seed-1/best.safetensors") for method in methods]
    for seed, run in enumerate(runs):
        save_network(random_network("standard", players=4, seed=seed), run)
    page = visit(serve(Rules(), runs, solve=False), locale="da")
    start(page)
    names = page.locator(".who b").all_inner_texts()[1:]
    assert all(method in name for method, name in zip(methods, names, strict=True))
    questions = set()
    while not questions >= {("D", "S"), ("D", "R", "S"), ("A", "B")}:
        assert settled(page) == "asked"
        question = tuple(page.locator("#actions kbd").all_text_contents())
        for viewport in [] if question in questions else [PHONE, LAPTOP, ON_ITS_SIDE]:
            page.set_viewport_size(viewport)
            assert page.evaluate(OUT_OF_VIEW) == [], viewport
            assert page.locator("#track").bounding_box()["height"] > 70
        questions.add(question)
        press(page, "#actions button:last-child" if "R" in question else "#actions button")
