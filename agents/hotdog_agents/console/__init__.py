"""What the `hotdog` command and training scripts share: flags, messages, exits and a progress bar.

Results go to standard output, and all else to standard error. It never imports torch.
"""
