"""The one way to run jobs: in turn, in worker processes, or on Ray."""
