"""AgileRL's example. It needs older libraries, so `make test-agilerl` runs it apart."""

from libraries.learning import assert_learned
from support import run_script


def test_the_example_learns(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")  # the example logs to no tracker in any case
    flags = ["--steps", "40960"]
    assert_learned(run_script("examples/libraries/agilerl_dqn.py", flags, tmp_path))
