"""What the learners share. Importing this imports torch.

base                   `BuiltIn`: schedules, the averaged agent, past selves and saving
games, opponents       where and whom they play
networks, thermometer  the network, and its extra inputs
soap                   the optimiser
cloning                the network that a run starts from
saving, first_release  their state in a checkpoint, today and in release 0.1
"""

from hotdog_train.algorithms.common.cloning import load_teacher, starting_network, widths_of
from hotdog_train.algorithms.common.first_release import load_first_release

__all__ = ["load_first_release", "load_teacher", "starting_network", "widths_of"]
