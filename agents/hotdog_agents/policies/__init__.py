"""Policies: the built-in agents, trained networks, and finding one by its name.

An *agent* is whatever a user may name: a word such as `odds`, a path, or an object. A *policy* is
the loaded object, which maps observations and masks to probabilities.

It may import `solver` and `hotdog_env`.
"""

from hotdog_agents.policies.acting import act
from hotdog_agents.policies.loading import (
    BUILT_IN,
    RUN_AGENT,
    argument_of,
    file_hash,
    load_agent,
    load_policy,
    module_of,
    names_a_file,
    path_as_agent,
    runs_stored_class,
    value_function_for,
)
from hotdog_agents.policies.mixture import Mixture, text_policies
from hotdog_agents.policies.networks.agent_file import FORMAT as AGENT_FORMAT
from hotdog_agents.policies.networks.agent_file import (
    AlgorithmState,
    checksum,
    read_agent_file,
    save_agent_file,
    save_network,
    stored_class,
    weights_format,
)
from hotdog_agents.policies.networks.network import ACTIVATIONS, Network, Normalisation, forward
from hotdog_agents.policies.networks.sb3_inputs import model_inputs, was_normalised
from hotdog_agents.policies.networks.shipped import RELEASES, as_of_release, shipped_network
from hotdog_agents.policies.networks.value_network import (
    ValueNetwork,
    load_value_network,
    write_value_network,
)
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.policies.scripted.baselines import FunctionPolicy
from hotdog_agents.policies.table import (
    MAX_TABLE_SETS,
    TABLE_FORMAT,
    TablePolicy,
    save_table,
    table_shape,
)
from hotdog_agents.policies.text.chat import MAX_CALLS, chat_agent, chat_options
from hotdog_agents.policies.text.policy import TextPolicy, Usage
from hotdog_agents.policies.trust import (
    class_name,
    find_class,
    import_object,
    no_class_named,
    trust_class,
    trusted_class,
    trusting_code,
)

__all__ = [
    "ACTIVATIONS",
    "AGENT_FORMAT",
    "BUILT_IN",
    "MAX_CALLS",
    "MAX_TABLE_SETS",
    "RELEASES",
    "RUN_AGENT",
    "TABLE_FORMAT",
    "AlgorithmState",
    "FunctionPolicy",
    "Mixture",
    "Network",
    "Normalisation",
    "Optimal",
    "TablePolicy",
    "TextPolicy",
    "Usage",
    "ValueNetwork",
    "act",
    "argument_of",
    "as_of_release",
    "chat_agent",
    "chat_options",
    "checksum",
    "class_name",
    "file_hash",
    "find_class",
    "forward",
    "import_object",
    "load_agent",
    "load_policy",
    "load_value_network",
    "model_inputs",
    "module_of",
    "names_a_file",
    "no_class_named",
    "path_as_agent",
    "read_agent_file",
    "runs_stored_class",
    "save_agent_file",
    "save_network",
    "save_table",
    "shipped_network",
    "stored_class",
    "table_shape",
    "text_policies",
    "trust_class",
    "trusted_class",
    "trusting_code",
    "value_function_for",
    "was_normalised",
    "weights_format",
    "write_value_network",
]
