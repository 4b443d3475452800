"""Networks on their way to and from JAX: `playing` runs one, and `saving` writes an agent file.

It needs the extra `[jax]`. It may import `outputs`, `policies` and `hotdog_env`.
"""

from hotdog_env.support import require_extra

require_extra("jax", "an agent in JAX", only="jax")

from hotdog_agents.jaxagents.playing import JaxAgent, load_agent  # noqa: E402
from hotdog_agents.jaxagents.saving import save_agent  # noqa: E402

__all__ = ["JaxAgent", "load_agent", "save_agent"]
