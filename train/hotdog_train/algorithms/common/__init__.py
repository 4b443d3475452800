"""What the learners share. Importing this imports torch.

base                   `BuiltIn`: schedules, the averaged agent, past selves and saving
games, opponents       where and whom they play
networks, thermometer  the network, and its extra inputs
soap                   the optimiser
cloning                the network that a run starts from
"""
