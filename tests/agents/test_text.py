"""Language models as agents, against a stand-in server on loopback."""

import dataclasses
import http.server
import json
import math
import pickle
import re
import shutil
import threading

import gymnasium
import numpy as np
import pytest

from hotdog_agents import TextPolicy, bench, chat_agent, exploit, load_agent, prompt_dataset
from hotdog_env import Action, HotDogError, Rules
from hotdog_env.render.prompts import MOVE_WORDS, prompt, read_move, rules_text
from serving import serving
from support import SAMPLES, TINY_HIDDEN, TINY_REFILL, positions

KEY = "sk-not-to-be-shown"
IN_A_ROUND, AT_A_PICK = np.array([[1, 1, 0, 0, 0], [0, 0, 0, 1, 1]], np.int8)


def threshold_6(messages):
    """`threshold:6`, from the text alone."""
    question = next(each["content"] for each in messages if each["role"] == "user")
    if "die 0" in question.splitlines()[-1]:
        second = re.search(r"to get the other: (.*)\.", question)[1]
        own, seconds = (re.findall(rf"\b{who} to (\d+)", question) for who in ("you", second))
        by_die = [[int(spaces[die]) for spaces in (own, seconds) if spaces] for die in (0, 1)]
        return f"I take Die {int(by_die[1] > by_die[0])}!"
    score = int(re.search(r"You: drawing, score (\d+)", question)[1])
    if score >= 6:
        return f"With {score} it would be rash to draw, so I **STOP**."
    return "Refill" if "refill" in question.splitlines()[-1] else "Should I stop? No.\n\ndraw"


class Counted:
    def __init__(self, ask):
        self.ask, self.chats = ask, []

    def __call__(self, messages):
        self.chats.append(messages)
        return self.ask(messages)


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("STOP", "stop"),
        (" `Draw`.\r\n", "draw"),
        ('{"reason": "better to stop soon", "move": "draw"}', "draw"),
        ("<think>stop or draw... stop</think>I will draw", "draw"),
        ("I could draw. But the risk is high. Final answer: **Stop**", "stop"),
        ("Drawing is risky, and if I draw I may lose, so I stop", "stop"),
        ("One more cannot hurt much: \\boxed{\\text{draw}}", "draw"),
        ("<answer>stop</answer> A further draw would be greedy.", "stop"),
        ("My pick: [draw]", "draw"),
        ("I had better stop. One more draw could ruin it.", None),
        ("Stop. If I draw again I may go bust.", None),
        ("<think>Final answer: stop, or perhaps", None),
        ("Final answer: fold", None),
        ("Final answer: refill", None),
        ("draw or stop", None),
        ("Answer: draw or stop", None),
        ("Draw. Stop.", None),
        ("I will not draw", None),
        ("withdraw, nonstop", None),
        ("I could draw, but my answer is refill", None),
        ("", None),
        ("TAKE_DIE_1", "die 1"),
        ("Die 0 shows 2. Die 1 shows 3. So I pick die 1.", "die 1"),
        ("die#0", "die 0"),
        ("die 10", None),
    ],
)
def test_replies_are_read_as_people_write_them(reply, move):
    mask = AT_A_PICK if "die" in reply.lower() else IN_A_ROUND
    assert read_move(reply, mask) == (move and MOVE_WORDS.index(move))


def test_the_rules_in_words_are_those_in_force():
    text = rules_text(
        Rules(coins=[7, 7, 9], poops=2, kennel=11, bones=[4], dice=[[6], ["bone"]]), 3
    )
    for fact in ("3 players", "space 11", "7 7 9 x2 poop poop", "With 4 or more", "spaces: 4 11"):
        assert fact in text
    text = rules_text(Rules.load("poker-hand"), 2)
    assert ("face down" in text, "refill" in text, "bone" in text) == (True, False, False)


@pytest.mark.parametrize(
    "rules", ["poker-hand", dataclasses.replace(TINY_HIDDEN, coins=[2, 4], kennel=3, bones=[2])]
)
def test_a_reader_of_the_text_gets_the_figure_of_its_rule(rules):
    ask = Counted(threshold_6)
    found = exploit(TextPolicy(ask, rules), rules, mistakes=1)
    assert found.exploitability == exploit("threshold:6", rules).exploitability
    questions = {chat[1]["content"] for chat in ask.chats}
    assert len(questions) == len(ask.chats) == found.usage[0].calls
    assert {chat[0]["content"] for chat in ask.chats} == {rules_text(Rules.load(rules), 2)}


def test_it_plays_as_its_rule_with_refill_and_at_three_players():
    observations, masks = positions(TINY_REFILL, 3, tables=8)
    expected = load_agent("threshold:6", TINY_REFILL, 3).probabilities(observations, masks)
    assert np.array_equal(
        TextPolicy(threshold_6, TINY_REFILL, 3).probabilities(observations, masks), expected
    )


def test_one_hand_takes_at_most_2300_questions():
    def bold(chat):
        return "draw" if "bag poop" not in chat[1]["content"] else "stop"

    assert exploit(TextPolicy(bold, "poker-hand")).usage[0].calls == 2300


def test_unreadable_replies_give_no_figure_but_the_cause():
    mumbler = Counted(lambda messages: "Hm, a hard one")
    for work in (exploit, lambda agent: bench([agent, "odds"], games=20)):
        with pytest.raises(HotDogError, match=r"unreadable when asked again.*'Hm, a hard one'"):
            work(TextPolicy(mumbler, "poker-hand"))
    roles = [message["role"] for message in mumbler.chats[-1]]
    assert roles == ["system", "user", "assistant", "user"]


def test_two_functions_that_share_a_file_of_replies_are_each_asked(tmp_path):
    options = {"rules": "poker-hand", "cache": tmp_path / "replies"}
    exploit(TextPolicy(threshold_6, **options))
    found = exploit(TextPolicy(lambda messages: "stop", **options))
    assert found.exploitability == exploit("threshold:1", "poker-hand").exploitability


@pytest.mark.parametrize(("rules", "players"), [("poker-hand", 2), (TINY_HIDDEN, 2)])
@pytest.mark.slow
def test_a_model_that_has_learnt_the_labels_plays_perfectly(rules, players):
    rows = {json.dumps(row["prompt"]): row for row in prompt_dataset(rules, players)}

    def by_heart(prompts):
        found = (rows[json.dumps(each)] for each in prompts)
        return [dict(zip(row["moves"], row["probabilities"], strict=True)) for row in found]

    assert exploit(TextPolicy(by_heart, rules, players, batched=True)).exploitability < 0.001
    regrets = [
        row["visits"] * (max(row["values"]) - np.dot(row["values"], row["probabilities"]))
        for row in rows.values()
    ]
    assert 0 < sum(regrets) < 0.002


def test_the_one_seat_environment_asks_what_the_data_set_asks():
    prompts = {json.dumps(row["prompt"]) for row in prompt_dataset("poker-hand")}
    env = gymnasium.make("hotdog_env:HotDogText-v1", opponents=["odds"], rules="poker-hand")
    rewards, known = [], 0
    for seed in range(40):
        (question, _), over = env.reset(seed=seed), False
        while not over:
            messages = prompt(env.unwrapped.instructions, question)
            known += json.dumps(messages) in prompts
            question, reward, over, *_ = env.step("Final answer: stop")
        rewards.append(reward)
    assert (known >= 20, set(rewards)) == (True, {-1, 1})


def test_samples_are_averaged_and_the_messages_can_be_replaced():
    replies = iter(["stop", "draw", "hm", "draw", "draw"])
    ask = Counted(lambda messages: next(replies))
    agent = TextPolicy(
        ask, "poker-hand", samples=4, instructions="Win.", question=lambda *_: "Well?"
    )
    observations, masks = positions("poker-hand", tables=8, steps=1)
    chances = agent.probabilities(observations, masks)[masks.sum(axis=1) > 1]
    assert (chances == [0.25, 0.75, 0, 0, 0]).all()
    assert [message["content"] for message in ask.chats[0]] == ["Win.", "Well?"]
    assert (agent.usage.asked_again, agent.usage.unreadable) == (1, 0)


def test_an_interrupted_run_loses_no_reply(tmp_path):
    def tires(messages):
        if len(first.chats) > 50:
            raise ConnectionError("gone")
        return threshold_6(messages)

    first, second, whole = Counted(tires), Counted(threshold_6), Counted(threshold_6)
    options = {"rules": "poker-hand", "cache": tmp_path / "replies", "name": "mine"}
    with pytest.raises(HotDogError, match="raised ConnectionError: gone"):
        exploit(TextPolicy(first, **options), "poker-hand")
    resumed = exploit(TextPolicy(second, **options), "poker-hand")
    assert resumed == exploit(TextPolicy(whole, "poker-hand"), "poker-hand")
    assert len(second.chats) == len(whole.chats) - 50
    assert exploit(TextPolicy(tires, **options, max_calls=0), "poker-hand") == resumed


def test_a_stored_cache_of_version_1_answers_and_another_file_is_left_alone(tmp_path):
    cache = shutil.copy(SAMPLES / "replies-v1.sqlite", tmp_path)
    options = {
        "instructions": "Win.",
        "question": lambda *_: "Well?",
        "max_calls": 0,
        "resume": True,
    }
    observations, masks = positions("poker-hand", tables=8, steps=1)
    agent = TextPolicy(threshold_6, "poker-hand", cache=cache, **options)
    assert agent.probabilities(observations, masks)[masks[:, Action.DRAW] == 1, Action.DRAW].all()
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(HotDogError, match="cannot keep replies in"):
        TextPolicy(threshold_6, cache=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_job_is_refused_if_it_is_known_to_be_too_large_or_else_stops_with_what_it_has():
    ask = Counted(threshold_6)
    with pytest.raises(HotDogError, match="needs up to 4,600 calls"):
        exploit(TextPolicy(ask, "poker-hand", samples=2, max_calls=4000), "poker-hand")
    assert not ask.chats
    with pytest.warns(UserWarning, match="games so far.*all of its 400 calls"):
        result = bench([TextPolicy(ask, "poker", max_calls=400), "odds"], "poker")
    assert (len(ask.chats), 0 < result.games < 100) == (400, True)
    assert [agent.get("usage", {}).get("calls") for agent in result.to_dict()["agents"]] == [
        400,
        None,
    ]
    with pytest.raises(HotDogError, match="cannot play in workers"):
        bench([TextPolicy(ask), "odds"], workers=2)


class StandIn(http.server.ThreadingHTTPServer):
    """Answers as `threshold_6`, after going through its `troubles`, one for each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.troubles, self.requests = [], []
        self.refuses_system = False


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if trouble == "dropped":
            return
        choice = {"message": {"role": "assistant", "content": threshold_6(request["messages"])}}
        if trouble in ("empty", "refusal"):
            choice["message"] |= {"content": "" if trouble == "empty" else None, "refusal": "No."}
        if request.get("logprobs"):
            others = [
                ("\u0120Dr", 0.3),
                ("draw", 0.29),
                ("draw", 0.01),
                ("stop", 0.2),
                ("Well", 0.2),
            ]
            top = [{"token": token, "logprob": math.log(chance)} for token, chance in others]
            choice = {
                "message": {"content": "draw"},
                "logprobs": {"content": [{"token": "draw", "top_logprobs": top}]},
            }
        if trouble == "parts":
            choice["message"]["content"] = [{"type": "text", "text": choice["message"]["content"]}]
        if trouble == "cut off":
            choice = {"message": {"content": "Final answer: draw"}, "finish_reason": "length"}
        if trouble == "no logprobs":
            del choice["logprobs"]
        body = {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}
        if isinstance(trouble, int):
            body = {"error": {"message": f"not for {self.headers['Authorization']}"}}
        if trouble == "error in 200":
            body = {"error": {"message": "overloaded"}}
        if self.server.refuses_system and request["messages"][0]["role"] == "system":
            trouble, body = 400, {"error": {"message": "System role not supported"}}
        self.send_response(trouble if isinstance(trouble, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def server(monkeypatch):
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{stand_in.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield stand_in
        stand_in.shutdown()


def test_a_server_with_troubles_gives_the_same_figure_and_is_not_paid_twice(server, hotdog, cache):
    server.troubles = [429, None, "dropped", None, "empty", None, "cut off", "parts"]
    command = ("exploit", "chat:Some/Model", "--rules", "poker-hand", "--json")
    status, out, err = hotdog(*command)
    found = json.loads(out)
    (usage,) = found["usage"]
    assert (status, found["best_response_win_rate"]) == (0, pytest.approx(0.663865946, abs=1e-9))
    assert (usage["asked_again"], usage["calls"]) == (2, len(server.requests) - 2)
    assert f"{10 * usage['calls']:,} tokens in" in err
    assert server.requests[0]["model"] == "Some/Model"
    again = hotdog(*command[:-1], "--max-calls", 0, "--resume")[1]
    assert ("0.663865946" in again, "the figure for these replies" in again) == (True, True)
    assert sum("response_format" in request for request in server.requests) == 2
    assert hotdog(*command, "--max-calls", 0)[0] == 2  # it may be another model by now
    assert KEY.encode() not in (cache / "replies.sqlite").read_bytes() + pickle.dumps(
        load_agent("chat:m")
    )


def test_an_error_that_comes_as_a_success_is_not_kept_as_a_reply(server):
    seen = positions("poker-hand", tables=2, steps=1)
    server.troubles = ["error in 200"]
    with pytest.raises(HotDogError, match="overloaded"):
        chat_agent("m", "poker-hand", concurrency=1).probabilities(*seen)
    server.refuses_system = True
    agent = chat_agent("m", "poker-hand", resume=True, temperature=0.5, max_tokens=9)
    expected = load_agent("threshold:6", "poker-hand").probabilities(*seen)
    assert np.array_equal(agent.probabilities(*seen), expected)
    assert (server.requests[-1]["temperature"], server.requests[-1]["max_tokens"]) == (0.5, 9)


def test_log_probabilities_are_the_moves_probabilities(server):
    observations, masks = positions("poker-hand", tables=2, steps=1)
    chances = chat_agent("m", "poker-hand", logprobs=True).probabilities(observations, masks)
    np.testing.assert_allclose(chances[masks.sum(axis=1) > 1][0], [0.25, 0.75, 0, 0, 0])
    server.troubles = ["no logprobs"] * 9
    with pytest.raises(HotDogError, match="gives no log-probabilities"):
        chat_agent("m", "poker-hand", logprobs=True).probabilities(observations, masks)


def test_the_commands_play_it_and_name_what_went_wrong(server, hotdog, monkeypatch, tmp_path):
    game = ("--rules", "poker-hand")
    status, out, _ = hotdog(
        "bench", "chat:m", "odds", *game, "--games", 8, "--record", "games.jsonl", "--csv", "a.csv"
    )
    assert (status, "0.0% unreadable" in out) == (0, True)
    assert "usage_calls" in (tmp_path / "a.csv").read_text()
    assert KEY not in (tmp_path / "games.jsonl").read_text()
    assert hotdog("play", "--against", "chat:m", *game, keys="s\n" * 9)[0] == 0
    server.troubles = [401] * 99
    status, _, err = hotdog("exploit", "chat:other", *game)
    assert (status, "AuthenticationError" in err, KEY in err) == (2, True, False)
    status, _, err = hotdog("exploit", "chat:third", "--rules", "poker-short")
    assert (status, "needs up to 33" in err) == (2, True)
    assert "third" not in {request["model"] for request in server.requests}
    monkeypatch.delenv("OPENAI_BASE_URL")
    status, _, err = hotdog("bench", "chat:m", "odds")
    assert (status, "needs OPENAI_BASE_URL" in err) == (2, True)


@pytest.mark.slow
def test_the_browser_game_plays_it_and_says_when_its_calls_are_spent(server, tmp_path):
    flags = ("--against", "chat:m", "--rules", "poker", "--max-calls", "2", "--seed", "1")
    with serving(tmp_path, *flags) as page:
        game = page.call("games", {"rules": "poker", "agents": ["chat:m"], "watch": False})
        while game["status"] == 200:
            action = game["actions"][0] if game["actions"] else None
            game = page.call(f"games/{game['id']}/moves", {"turn": game["turn"], "action": action})
    assert (len(server.requests), "all of its 2 calls" in json.dumps(game)) == (2, True)
