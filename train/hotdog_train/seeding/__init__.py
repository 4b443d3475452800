"""Training one method with several seeds. Each seed is an ordinary run, in `OUT/seed-N`.

    jobs       what is left to do for each seed, which the folders alone decide
    workers    doing jobs on this machine
    on_ray     doing them as Ray tasks
    procedure  `train_seeds`

It may import `api` and whatever that may. Like `api`, it imports torch only when it is called.
"""

from hotdog_train.seeding.procedure import train_seeds

__all__ = ["train_seeds"]
