"""One training run.

    training, train_settings  `train`, and what it is told
    protocol                  `Algorithm`: what it runs
    loop                      learning, measuring, saving, and stopping safely
    agents                    making the algorithm, and storing whatever agent it gives
    evaluator                 the measurements
    folder, checkpoints       where the files lie, and what a resume goes on from
    publisher                 the files that follow from a checkpoint, by `tensorboard` and `plots`
    metrics, logs             writing `metrics.csv`, and reading one, whoever wrote it
    signals, borrowing        what a run takes over from its process, and gives back

Importing this does not import torch; `train` does when it is called.
"""
