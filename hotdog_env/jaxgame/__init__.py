"""The game as pure JAX functions: a second statement of the rules, tested against `engine`.

`state` has the arrays, `rules` plays on them, `chance` makes dice and coins from a key, `steps`
joins the two, and `observing` lists what a seat sees. `arrays`, `packing` and `vectors` make that
fast. `env` is what users hold. `marl` loads JaxMARL, so only `hotdog_env.jaxmarl` reaches it.

It needs the extra `[jax]`. May import `observation`, `engine`, `game` and `support`, from which
it takes constants and the layout, and no rule.
"""

from hotdog_env.support.extras import require_extra

require_extra("jax", "the game in JAX", only="jax")
