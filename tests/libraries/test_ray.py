"""RLlib and Ray, on a local Ray that stays on loopback."""

import dataclasses
import json
import signal
import site
import subprocess
import sys
from pathlib import Path

import pytest
import ray

from hotdog_agents import bench, ray_cluster
from hotdog_agents.parallel.cluster import keep_imported_ray_on_loopback
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env import HotDogError
from hotdog_train import train_seeds
from hotdog_train.runs.folder import read_checkpoint
from libraries.learning import assert_learned
from support import SMALL_RUN, TINY_REFILL, random_network, run_script

MINE = """
import os
from pathlib import Path

class Mortal:
    '''Plays at random. The first worker to ask it a tenth time dies.'''

    def __init__(self, rules, num_players):
        self.home, self.asked, self.grave = os.getpid(), 0, Path("grave").absolute()

    def probabilities(self, observations, masks):
        self.asked += 1
        if os.getpid() != self.home and self.asked == 10 and not self.grave.exists():
            self.grave.touch()
            os._exit(1)
        return masks / masks.sum(axis=1, keepdims=True)

class Broken(Mortal):
    def probabilities(self, observations, masks):
        return masks * float("nan")
"""


@pytest.fixture(autouse=True)
def only_a_local_ray(monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)


def test_a_tournament_equals_the_local_one_with_no_shared_disk_and_a_dying_worker(tmp_path, hotdog):
    rules = dataclasses.replace(TINY_REFILL, kennel=3)
    agents = ["optimal", "mortal:Mortal", "net.safetensors"]
    options = {"games": 600, "batch_size": 100, "remove_luck": True}
    (tmp_path / "mortal.py").write_text(MINE)
    save_agent_file(random_network(rules), "net.safetensors")
    local = bench(agents, rules, record="local.jsonl", **options)

    def take_the_files_away(*_):
        for name in ("mortal.py", "net.safetensors"):
            (tmp_path / name).unlink(missing_ok=True)

    with ray_cluster(2):
        assert ray.util.get_node_ip_address() in ("127.0.0.1", "::1")
        printed = json.loads(hotdog("bench", "odds", "random", "--ray", "--games", 50, "--json")[1])
        broken = hotdog("bench", "mortal:Broken", "odds", "--ray", "--games", 10)
        on_ray = bench(
            agents, rules, record="ray.jsonl", ray=True, progress=take_the_files_away, **options
        )
    assert (tmp_path / "grave").exists()
    assert on_ray == local
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    assert (broken[0], "mortal:Broken returned NaN" in broken[2]) == (2, True)
    assert printed["agents"][0]["wins"] == bench(["odds", "random"], games=50).agents[0].wins


def test_the_scratch_home_hides_no_users_packages_and_sigterm_stays_ours(monkeypatch):
    def init(*_, **__):
        code = "import site; print(site.getuserbase())"
        seen.append(subprocess.check_output([sys.executable, "-c", code], text=True).strip())
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(number))  # as Ray does

    seen = []
    monkeypatch.setattr(ray, "init", init)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), ray_cluster():
            signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert seen == [site.getuserbase()]


def test_a_ray_that_was_imported_earlier_is_still_kept_on_loopback(monkeypatch):
    """This fails if Ray's private switch moves. Its probe is mocked, so nothing is sent."""
    monkeypatch.setattr(
        "ray._private.services.node_ip_address_from_perspective", lambda _: "probed"
    )
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True)
    assert ray._private.services.get_node_ip_address() == "probed"
    keep_imported_ray_on_loopback()
    assert ray._private.services.get_node_ip_address() in ("127.0.0.1", "::1")


def test_a_ray_without_that_switch_is_not_started(monkeypatch):
    monkeypatch.delattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    with pytest.raises(HotDogError, match="cannot be kept on loopback"), ray_cluster():
        pass


def test_an_address_that_ray_cannot_use_is_named(monkeypatch):
    def refuse(address, **options):
        assert "resources" not in options  # a cluster has its own
        raise ConnectionError("nobody there")

    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:1")
    monkeypatch.setattr(ray, "init", refuse)
    with pytest.raises(HotDogError, match=r"Ray at 127\.0\.0\.1:1: nobody there"):
        bench(["odds", "odds"], ray=True)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("rllib_ppo", ["--steps", "10000", "--runners", "1"]),
        ("ray_sweep", ["--steps", "200000", "--seeds", "2", "--entropies", "0.1"]),
    ],
)
def test_an_example_learns(name, flags, tmp_path):
    assert_learned(run_script(f"examples/libraries/{name}.py", flags, tmp_path))


def test_seeds_on_ray_are_saved_on_ctrl_c_and_go_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def interrupt(*_):
        if Path("runs/seed-0/agents").exists():
            signal.raise_signal(signal.SIGINT)

    settings = SMALL_RUN | {"steps": 10**12, "keep_every": 1000, "judge": False}
    with ray_cluster(1):
        with pytest.raises(KeyboardInterrupt):
            train_seeds("runs", [0, 1], ray=True, progress=interrupt, **settings)
        saved = read_checkpoint(Path("runs/seed-0")).steps
        assert saved >= 1000
        assert not Path("runs/seed-1").exists()
        runs = train_seeds("runs", [0, 1], ray=True, resume=True, steps=saved + 100)
    assert [run.steps for run in runs] == [saved + 100] * 2


def test_one_process_can_start_a_private_ray_twice():
    for number in range(2):
        with ray_cluster(1):
            assert ray.get(ray.put(number)) == number
