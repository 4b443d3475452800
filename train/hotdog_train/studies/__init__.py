"""Studies: a *method* is a folder of runs that differ only in their seed.

    Training one
        seeds        `train_seeds`
        jobs         what is left to do for each seed, which the folders alone decide
    Comparing several
        comparing    `compare`, and what a reader must be told of the runs
        folders      finding a method's runs, and what each holds
        logs         the learning curves in a table, whoever wrote it
        measures     choosing what to compare by, and each run's scores by it
        trials       judging and playing agent files; each result is kept in the cache folder
        results      from runs' scores to estimates with intervals
        comparison   `Comparison`, whose charts are in `figures`

Importing this does not import torch.
"""
