"""Minari data sets. Games are played into a record, if they are in none yet, and read from there.

`creating` is the whole procedure. `choosing` picks a record's games, `episodes` cuts them into
episodes, `labels` adds true values and probabilities, `environment` describes the environment and
scores it, and `storing` writes the files.

It needs the extra `[minari]`. It may import `benchmark`, `policies`, `solver` and `hotdog_env`.
"""

from hotdog_env.support.extras import require_extra

require_extra("minari", "a Minari data set")
