"""Trained networks, which are played with NumPy alone unless they come in a zip.

network           a stack of layers as a policy
agent_file        its file format
shipped           those that come with the package
value_network     each seat's chance to win, where there is no solver
sb3_zip           models that Stable-Baselines3 saved
sb3_files         reading those without running their code
sb3_inputs        what such a model expects to be given
"""
