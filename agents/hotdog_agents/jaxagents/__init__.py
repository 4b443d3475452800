"""Networks on their way to and from JAX: `playing` runs one, and `saving` writes an agent file.

It needs the extra `[jax]`. It may import `outputs`, `policies` and `hotdog_env`.
"""

from hotdog_env.support.extras import require_extra

require_extra("jax", "an agent in JAX", only="jax")
