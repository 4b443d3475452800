"""Studies: a *method* is a folder of runs that differ only in their seed."""
