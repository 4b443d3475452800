"""The game as pure JAX functions: a second statement of the rules, tested against `engine`."""

from hotdog_env.support.errors import require_extra

require_extra("jax", "the game in JAX", only="jax")
