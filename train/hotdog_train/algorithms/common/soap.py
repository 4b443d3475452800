"""The optimiser SOAP (Vyas et al., 2024), for networks of linear layers.

Adam scales each weight's step by its own gradient's size, and so is blind to weights whose
gradients move together. SOAP first rotates a layer's gradient into the eigenbases of its running
covariances, by output and by input, where they no longer do. It takes Adam's step there, and
rotates that back. The bases change slowly, so they are refreshed only now and then.

docs/training.md says why it is not taken from a library.
"""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9  # Adam's beta 1
SQUARES_DECAY = 0.98  # Adam's beta 2
COVARIANCE_DECAY = 0.99  # Shampoo's beta, for the running covariances
REFRESH_EVERY = 20  # steps
EPSILON = 1e-8


class SOAP(torch.optim.Optimizer):
    """A layer's bias is treated as one more column of its weights."""

    def __init__(self, network: nn.Module, lr: float = 1e-3) -> None:
        self._layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
        super().__init__(network.parameters(), {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Move every layer by its gradient."""
        rate = self.param_groups[0]["lr"]
        for layer in self._layers:
            assert layer.weight.grad is not None
            assert layer.bias.grad is not None
            gradient = torch.cat([layer.weight.grad, layer.bias.grad[:, None]], dim=1)
            state = self.state[layer.weight]
            if not state:  # a step by the bases of this gradient alone would be wild
                state.update(_first_state(gradient))
                continue
            direction, correction = _adam_direction(state, gradient)
            layer.weight.sub_(direction[:, :-1], alpha=rate * correction)
            layer.bias.sub_(direction[:, -1], alpha=rate * correction)
            _track_covariances(state, gradient)


def _first_state(gradient: Tensor) -> dict[str, Any]:
    by_output = gradient @ gradient.T
    by_input = gradient.T @ gradient
    return {
        "steps": 0,
        "output_covariance": by_output * (1 - COVARIANCE_DECAY),
        "input_covariance": by_input * (1 - COVARIANCE_DECAY),
        "output_basis": _eigenbasis(by_output),
        "input_basis": _eigenbasis(by_input),
        # Adam's two moments, in those bases.
        "exp_avg": torch.zeros_like(gradient),
        "exp_avg_sq": torch.zeros_like(gradient),
    }


def _eigenbasis(covariance: Tensor) -> Tensor:
    """Eigenvectors as columns, the largest first. On the CPU, as Apple's GPUs lack float64."""
    _, vectors = torch.linalg.eigh(covariance.cpu().double().nan_to_num(0.0, 0.0, 0.0))
    basis: Tensor = vectors.flip(1).float().contiguous().to(covariance.device)
    return basis


def _adam_direction(state: dict[str, Any], gradient: Tensor) -> tuple[Tensor, float]:
    """Adam's step in the eigenbases, rotated back; and the factor that corrects its early bias."""
    state["steps"] += 1
    rotated = state["output_basis"].T @ gradient @ state["input_basis"]
    state["exp_avg"].lerp_(rotated, 1 - MOMENTUM)
    state["exp_avg_sq"].lerp_(rotated.square_(), 1 - SQUARES_DECAY)
    scaled = state["exp_avg"] / state["exp_avg_sq"].sqrt().add_(EPSILON)
    correction = (1 - SQUARES_DECAY ** state["steps"]) ** 0.5 / (1 - MOMENTUM ** state["steps"])
    return state["output_basis"] @ scaled @ state["input_basis"].T, correction


def _track_covariances(state: dict[str, Any], gradient: Tensor) -> None:
    decay = {"beta": COVARIANCE_DECAY, "alpha": 1 - COVARIANCE_DECAY}
    state["output_covariance"].addmm_(gradient, gradient.T, **decay)
    state["input_covariance"].addmm_(gradient.T, gradient, **decay)
    if state["steps"] % REFRESH_EVERY:
        return
    momentum = state["output_basis"] @ state["exp_avg"] @ state["input_basis"].T
    for axis, side in enumerate(("output", "input")):
        # One step of orthogonal iteration. The second moment follows the basis's new order.
        basis = state[f"{side}_basis"]
        stretched = state[f"{side}_covariance"] @ basis
        order = (basis * stretched).sum(dim=0).argsort(descending=True)
        refreshed = torch.linalg.qr(stretched[:, order].cpu()).Q  # not every device has QR
        state[f"{side}_basis"] = refreshed.contiguous().to(basis.device)
        state["exp_avg_sq"] = state["exp_avg_sq"].index_select(axis, order)
    state["exp_avg"] = state["output_basis"].T @ momentum @ state["input_basis"]
