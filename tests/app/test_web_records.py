"""Records on the page: their lists of games, and what goes wrong with files."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import game_of, lose_server, needs_browser, settled, start, upload
from hotdog_agents import bench, read_records
from hotdog_env import Rules
from recorded import damaged, record_of, record_with_long_names
from support import SAMPLES

pytestmark = [needs_browser, pytest.mark.slow]


def test_a_benchmarks_record_is_listed_and_each_game_can_be_reached(visit, serve, tmp_path):
    path = tmp_path / "games"
    bench(["odds", "threshold:8"], games=10, record=path)
    games = list(read_records(path))
    header, lines = path.read_text().split("\n", 1)
    path.write_text(damaged(f"{header}\n{lines * 1000}"))
    server = serve(Rules(), ["odds"], solve=False)
    page = visit(server, pace=1600)
    page.set_input_files("#upload", path)
    expect(page.locator("#record-title")).to_have_text("Games 1 to 20 of 10,000")
    rows, fourth = page.locator("#games tr"), games[3]
    expect(rows.nth(1)).to_contain_text("Damaged")
    expect(rows.nth(2)).to_contain_text("Breaks the rules")
    assert rows.nth(3).locator("td").all_inner_texts() == [
        ", ".join(fourth.seats),
        fourth.seats[fourth.winner],
        str(fourth.tables()[-1].round),
    ]
    page.click("#later")
    expect(page.locator("#record-title")).to_contain_text("21 to 40")

    page.fill("#which", "3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("the dice cannot show")
    page.fill("#which", "10000")
    page.keyboard.press("Enter")
    expect(page.locator("#all-games")).to_have_text("10,000 of 10,000")
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#next-game")).to_be_disabled()
    assert game_of(server, page)["mode"] == "replay"
    page.click("#all-games")
    expect(page.locator("#record-title")).to_contain_text("9,981 to 10,000")

    page.fill("#which", "1")
    page.keyboard.press("Enter")
    page.click("#next-game")
    expect(page.locator("#all-games")).to_have_text("4 of 10,000")
    expect(page.locator("#prompt")).to_contain_text("Passed over 2 games")
    with page.expect_download() as download:
        page.click("#download")
    (alone,) = read_records(download.value.path())
    assert alone == fourth

    # No number is left over from the list, and a record of one game needs none.
    page.click("#new-game")
    upload(page, download.value.path().read_text())
    page.click("#skip")
    assert (settled(page), page.locator("#all-games").is_visible()) == ("over", False)
    assert len(game_of(server, page)["frames"]) == len(fourth.tables())
    page.click("#back")
    expect(page.locator("#log")).not_to_contain_text("wins!")


def test_a_name_is_told_from_those_in_a_records_other_games(visit, serve, tmp_path):
    page = visit(serve(Rules(), ["odds"], solve=False), pace=1600)
    page.set_input_files("#upload", record_with_long_names(tmp_path))
    expect(page.locator("#games tr").nth(2)).to_contain_text("ppo", use_inner_text=True)
    page.get_by_label("Open game 5").click()
    expect(page.locator("#seats")).to_contain_text("dqn")


def test_a_file_that_is_no_record_is_called_that_until_something_else_is_done(visit, serve):
    page = visit(serve(Rules(), ["odds"], solve=False))
    header = (SAMPLES / "v1" / "games.jsonl").read_text().splitlines()[0]
    upload(page, header)
    expect(page.get_by_role("alert")).to_have_text("That record holds no game.")
    upload(page, record_of(Rules(), []).replace('"format_version": 1', '"format_version": 2'))
    expect(page.locator("#games")).to_contain_text("newer release")
    page.click("#new-game")
    for name in ("tiny.toml", "results.json", "ppo-run/agent.safetensors"):
        upload(page, (SAMPLES / "v1" / name).read_bytes())
        expect(page.get_by_role("alert")).to_have_text("That file is not a game record.")
        page.select_option("#players", "3")
        expect(page.locator("#trouble")).to_be_hidden()


def test_the_page_the_terminal_and_a_gif_name_the_seats_alike(visit, serve, hotdog, monkeypatch):
    rules = Rules.load("poker-hand")
    rounds = [([1, 1], [[1, "stop"], [2, "stop"], [3, "stop"], [1, "stop"]], 0)]
    text = record_of(rules, rounds, ["You", "odds", "odds", " "], "won", winner=2)
    page = visit(serve(Rules(), ["odds"], solve=False))
    upload(page, text)
    expect(page.locator("#prompt")).to_have_text("odds #3 wins!")
    names = page.locator(".who b").all_inner_texts()
    assert names == ["You", "odds #2", "odds #3", "#4"]

    Path("game").write_text(text)
    assert "odds #3 wins!" in hotdog("replay", "game")[1]
    assert ", ".join(names) in hotdog("replay", "game", "--list")[1]
    written = set()
    monkeypatch.setattr(
        "hotdog_env.render.art.Pen.write", lambda _, words, *__, **___: written.add(words)
    )
    assert hotdog("replay", "game", "--gif", "game.gif")[0] == 0
    assert written >= {*names, "4"}  # which is nowhere but on the last dog


def test_a_download_says_what_it_leaves_out_and_when_it_fails(visit, serve):
    page = visit(serve(Rules.load("poker-hand"), ["odds"], solve=False))
    start(page)
    expect(page.locator("#download-note")).to_contain_text("left out")
    lose_server(page)
    page.click("#download")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
