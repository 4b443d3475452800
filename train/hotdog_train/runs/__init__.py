"""One training run.

    training, train_settings  `train`, and what it is told
    protocol                  `Algorithm`: what it runs
    loop                      learning, measuring, saving, and stopping safely
    agents                    making the algorithm, and storing whatever agent it gives
    evaluator                 the measurements
    folder, checkpoints       where the files lie, and what a resume goes on from
    old_formats               the same, as earlier releases wrote them
    publisher                 the files that follow from a checkpoint
    metrics                   writing `metrics.csv`
    borrowing                 what a run takes over from its process, and gives back

Importing this does not import torch; `train` does when it is called.
"""
