"""What the learners share. Its modules import torch."""
