"""Tune PPO with Optuna, which stops the runs that fall behind. It needs `pip install optuna`.

python examples/libraries/optuna_pruning.py --trials 20 --steps 1000000
"""

import argparse
import tempfile
from typing import Any

import optuna

from hotdog_train import train

MEASUREMENTS = 4  # in each run, and so the chances to prune it


def objective(trial: optuna.Trial, rules: str, steps: int) -> float:
    def report(steps_so_far: int, metrics: dict[str, float], agent: Any) -> None:
        trial.report(metrics["exploitability"], steps_so_far)
        if trial.should_prune():
            raise optuna.TrialPruned

    with tempfile.TemporaryDirectory() as folder:
        run = train(
            folder,
            rules=rules,
            steps=steps,
            eval_every=steps // MEASUREMENTS,
            learning_rate=trial.suggest_float("learning_rate", 1e-5, 3e-2, log=True),
            entropy=trial.suggest_float("entropy", 3e-3, 0.3, log=True),
            callback=report,
        )
    if run.interrupted:
        raise KeyboardInterrupt  # `train` caught it, in order to save
    return run.metrics[-1]["exploitability"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="poker")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--steps", type=int, default=1_000_000)
    flags = parser.parse_args()
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=1),
    )
    study.optimize(lambda trial: objective(trial, flags.rules, flags.steps), flags.trials)
    pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
    print(f"Pruned {len(pruned)} of {flags.trials} trials.")
    print(f"The best had an exploitability of about {study.best_value:.4f}: {study.best_params}")


if __name__ == "__main__":
    main()
