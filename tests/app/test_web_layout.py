"""All that a decision depends on is in view, with nothing over it."""

import pytest
from playwright.sync_api import expect

from browsing import LAPTOP, PHONE, needs_browser, press, replay, settled, start
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env import Rules
from recorded import THREE_WAY_TIE, record_of
from support import random_network

pytestmark = [needs_browser, pytest.mark.slow]

PHONES = [{"width": 320, "height": 568}, PHONE, {"width": 390, "height": 844}]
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
        save_agent_file(random_network("standard", players=4, seed=seed), run)
    page = visit(serve(Rules(), runs, solve=False), locale="da")
    start(page)
    names = page.locator(".who b").all_inner_texts()[1:]
    assert all(method in name for method, name in zip(methods, names, strict=True))
    questions = set()
    while not questions >= {("D", "S"), ("D", "R", "S"), ("A", "B")}:
        assert settled(page) == "asked"
        question = tuple(page.locator("#actions kbd").all_text_contents())
        for viewport in [] if question in questions else [*PHONES, LAPTOP, ON_ITS_SIDE]:
            page.set_viewport_size(viewport)
            assert page.evaluate(OUT_OF_VIEW) == [], viewport
            assert page.locator("#track").bounding_box()["height"] > (
                70 if viewport["height"] != 568 else 30
            )
        questions.add(question)
        press(page, "#actions button:last-child" if "R" in question else "#actions button")


CUT_OFF = """() => [...document.querySelectorAll("#setup option")].filter((option) => {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = getComputedStyle(option.parentElement).font;
  const arrowAndPadding = 32;
  return ruler.measureText(option.text).width > option.parentElement.clientWidth - arrowAndPadding;
}).map((option) => option.text)"""


def test_on_a_phone_no_list_is_cut_off_and_new_game_can_be_tapped(visit, serve):
    page = visit(serve(Rules(), ["odds"] * 2, solve=False))
    for language in ("en", "da"):
        page.select_option("#language", language)
        for viewport in [*PHONES, LAPTOP]:
            page.set_viewport_size(viewport)
            assert page.evaluate(CUT_OFF) == [], viewport
    page.set_viewport_size(PHONES[0])
    start(page)
    box = page.locator("#new-game").bounding_box()
    assert min(box["width"], box["height"]) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONES[0]["width"]


def test_the_longest_prompt_fits_the_smallest_phone(visit, serve):
    page = visit(serve(Rules(), ["odds"], solve=False), pace=1600, locale="da", viewport=PHONES[0])
    replay(page, record_of(Rules(), **THREE_WAY_TIE))
    page.click("#step")
    expect(page.locator("#log .tie")).to_have_count(2)
    page.evaluate("scrollTo(0, 0)")  # a click may have scrolled
    assert page.evaluate(OUT_OF_VIEW) == []
    controls, coach = (page.locator(each).bounding_box() for each in ("#controls", "aside"))
    assert controls["y"] + controls["height"] <= coach["y"]
