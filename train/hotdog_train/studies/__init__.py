"""Studies: a *method* is a folder of runs that differ only in their seed.

    Training one
        seeds        `train_seeds`
        jobs         what is left to do for each seed, which the folders alone decide
        mailbox      how a run in a worker reaches its parent
    Comparing several
        comparing    `compare`
        folders      finding a method's runs, and what each holds
        measures     choosing what to compare by, and each run's scores by it
        trials       judging and playing agent files; each result is kept in the cache folder
        statistics   from runs' scores to estimates with intervals
        caveats      what a reader must be told of the runs
        comparison   `Comparison`, whose parts are in `results` and whose charts are in `figures`

Importing this does not import torch.
"""
