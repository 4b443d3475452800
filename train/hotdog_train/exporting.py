"""`save_agent`: a torch module or a Stable-Baselines3 model as an agent file."""

from typing import Any

import numpy as np

from hotdog_agents.outputs import check_output
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_agents.policies.networks.network import Network, Normalisation, checked_layers
from hotdog_agents.policies.networks.sb3_inputs import model_inputs, was_normalised
from hotdog_agents.policies.table import TablePolicy, save_table
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike, check_players
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, require_extra
from hotdog_env.support.files import StrPath
from hotdog_train.modules import layer_of, network_of_module

Layer = tuple[Array, Array]  # weights (inputs, outputs) and biases (outputs,)

_USE_THE_ZIP = "Its .zip plays as an agent"
_NO_PERCEPTRON = (
    f"only an MlpPolicy with ReLU or Tanh, on flat=True, can be exported. {_USE_THE_ZIP}"
)


def save_agent(
    model: Any,
    path: StrPath,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    greedy: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a network as an agent file, which plays without torch or pickles.

    It plays as the model was trained. The statistics of a `VecNormalize` around the model's
    environment go into the file, and a model that ignores masks has its masked moves replaced.

    Args:
        model: A torch module from observations to five logits, made of linear layers with ReLU
            or Tanh between them. Or a Stable-Baselines3 model,
            such as a PPO, MaskablePPO, A2C, DQN, QRDQN or ARS. It must have an `MlpPolicy` with
            ReLU or Tanh, and have been trained with `flat=True`. Or a table of moves, as from
            `TabularGame.agent`, which knows its own game.
        path: The file to write, by custom with the ending `.safetensors`. It replaces only a file
            that `save_agent` has written.
        rules: Those that it was trained on: a preset's name, a rules file, or a `Rules`.
        num_players: The number of seats that it was trained for.
        greedy: A torch module's outputs are values, of which it takes the best legal one.
        overwrite: Let it replace any file.

    Raises:
        HotDogError: The extra `[train]` is not installed; the model is of another kind, has memory,
            or has lost its statistics; its inputs do not fit the rules and the players; or the
            file cannot be written, or would replace one of another kind.
    """
    check_output(path, [rules], "saved-agent", overwrite)
    if isinstance(model, TablePolicy) and model.table.size:
        save_table(model, path, "saved-agent")
        return
    require_extra("train", "save_agent")
    from torch import nn

    game = Rules.load(rules), check_players(num_players)
    if isinstance(model, nn.Module):
        network = network_of_module(model, *game, greedy=bool(greedy))
    else:
        network = _network_of(model, *game)
    save_agent_file(network, path, "saved-agent")


def _network_of(model: Any, rules: Rules, players: int) -> Network:
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.policies import BasePolicy

    policy = getattr(model, "policy", None)
    if not isinstance(policy, BasePolicy):
        raise HotDogError(
            f"save_agent takes a torch module or a Stable-Baselines3 model, not {brief(model)}"
        )
    layout, frames = model_inputs(policy, "the model", rules, players)
    if frames > 1 or hasattr(policy, "lstm_actor"):
        why = f"reads a stack of {frames} frames" if frames > 1 else "is recurrent"
        raise HotDogError(f"the model {why}, and an agent file has no memory. {_USE_THE_ZIP}")
    extractor, modules, head = _acting_part(policy)
    layers, activation = _perceptron(extractor, modules)
    layers = checked_layers(layers, layout.width)
    masking = "exclude" if isinstance(policy, MaskableActorCriticPolicy) else "replace"
    return Network(
        layers, layout, activation, head, masking=masking, normalisation=_normalisation(model)
    )


def _acting_part(policy: Any) -> tuple[Any, list[Any], str]:
    """The features extractor, the modules that follow it, and the `Network.head`."""
    from sb3_contrib.ars.policies import ARSPolicy

    try:
        if hasattr(policy, "q_net"):
            return policy.q_net.features_extractor, [*policy.q_net.q_net], "greedy"
        if hasattr(policy, "quantile_net"):
            quantiles = policy.quantile_net
            return quantiles.features_extractor, [*quantiles.quantile_net], "greedy"
        if isinstance(policy, ARSPolicy):
            return policy.features_extractor, [*policy.action_net], "greedy"
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
        return policy.pi_features_extractor, modules, "softmax"
    except (AttributeError, TypeError):
        raise HotDogError(_NO_PERCEPTRON) from None


def _perceptron(extractor: Any, modules: list[Any]) -> tuple[list[Layer], str]:
    """The float32 layers, ending in five outputs, and the activation between them."""
    from stable_baselines3.common.torch_layers import FlattenExtractor
    from torch import nn

    linears = modules[::2]
    activations = {type(module) for module in modules[1::2]}
    if (
        type(extractor) is not FlattenExtractor
        or {type(module) for module in [*linears, modules[-1]]} != {nn.Linear}
        or activations not in (set(), {nn.ReLU}, {nn.Tanh})
    ):
        raise HotDogError(_NO_PERCEPTRON)
    layers = [layer_of(linear) for linear in linears]
    # QRDQN has five outputs for each quantile, and acts by their mean. The others have just five.
    weights, biases = layers[-1]
    layers[-1] = (
        weights.reshape(len(weights), -1, NUM_ACTIONS).mean(axis=1),
        biases.reshape(-1, NUM_ACTIONS).mean(axis=0),
    )
    return layers, "tanh" if nn.Tanh in activations else "relu"


def _normalisation(model: Any) -> Normalisation | None:
    wrapper = model.get_vec_normalize_env()
    if wrapper is None and was_normalised(vars(model)):
        raise HotDogError(
            "the model was trained under VecNormalize, whose statistics it no longer has: load it "
            "with env=VecNormalize.load(statistics_file, env)"
        )
    if wrapper is None or not wrapper.norm_obs:
        return None
    mean = wrapper.obs_rms.mean
    std = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
    return Normalisation(mean, std, np.full(len(mean), float(wrapper.clip_obs)))
