"""`chat:MODEL` against llama.cpp's own server, on loopback.

The model has random weights, so only the server's constraint makes its replies readable.
"""

import json
import os
import socket
import subprocess
import time
import urllib.request

import gguf
import numpy as np
import pytest

from serving import serving

WIDTH = 32
ASCII = [10, *range(32, 127)]  # the server fails on a reply that is no UTF-8
RULES = "coins = [1, 2]\ndoubler = false\nrefill = false\nhidden = true\nkennel = 1\nbones = []\n"
RULES += "dice = [[1], [1]]\n"
GAME = ("--rules", "small.toml", "--model-max-tokens", "160")


def write_model(path):
    tokens = ["<unk>", "<s>", "</s>", "\u2581", *(f"<0x{byte:02X}>" for byte in ASCII)]
    kinds = gguf.TokenType
    file = gguf.GGUFWriter(path, "llama")
    file.add_context_length(4096)
    file.add_embedding_length(WIDTH)
    file.add_feed_forward_length(WIDTH)
    file.add_block_count(1)
    file.add_head_count(1)
    file.add_layer_norm_rms_eps(1e-5)
    file.add_tokenizer_model("llama")
    file.add_token_list(tokens)
    file.add_token_types(
        [kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, kinds.NORMAL, *[kinds.BYTE] * len(ASCII)]
    )
    random = np.random.default_rng(0)
    for name in ("token_embd", "output"):
        file.add_tensor(f"{name}.weight", random.normal(0, 0.1, (len(tokens), WIDTH)).astype("f4"))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        file.add_tensor(f"blk.0.{name}.weight", random.normal(0, 0.1, (WIDTH, WIDTH)).astype("f4"))
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        file.add_tensor(f"{name}.weight", np.ones(WIDTH, "f4"))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "random.gguf"
    write_model(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [os.environ.get("LLAMA_SERVER", "llama-server"), "--model", model, "--offline"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--parallel", "1"]
    with subprocess.Popen([*command, "--chat-template", "chatml", "--seed", "0"]) as server:
        try:
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_up(address):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).close()
    except OSError:
        return False
    return True


@pytest.fixture(autouse=True)
def environment(address, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "small.toml").write_text(RULES)


def test_it_is_judged_and_its_replies_serve_again_on_request(hotdog):
    status, out, err = hotdog("exploit", "chat:random", *GAME, "--json")
    assert status == 0, err
    found = json.loads(out)
    (usage,) = found["usage"]
    assert (found["exact"], usage["unreadable"]) == (True, 0)
    assert usage["asked_again"] == usage["questions"] > 0
    again = hotdog("exploit", "chat:random", *GAME, "--json", "--resume", "--max-calls", 0)[1]
    assert json.loads(again)["exploitability"] == found["exploitability"]


def test_it_plays_at_the_terminal(hotdog):
    status, out, _ = hotdog("play", "--against", "chat:random", *GAME, keys="s\na\n" * 30)
    assert (status, "kennel" in out) == (0, True)


@pytest.mark.parametrize("watch", [False, True])
def test_it_plays_and_is_watched_on_the_page(tmp_path, watch):
    with serving(tmp_path, "--against", "chat:random", *GAME, "--seed", "1") as page:
        request = {"rules": "custom", "agents": ["chat:random"] * (1 + watch), "watch": watch}
        game = page.call("games", request)
        while game["status"] == 200 and not game["over"]:
            action = game["actions"][0] if game["actions"] else None
            game = page.call(f"games/{game['id']}/moves", {"turn": game["turn"], "action": action})
    assert (game["status"], game.get("over")) == (200, True), game
