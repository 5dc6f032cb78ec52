"""The network in PyTorch, its loss, and the loop that trains it."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pose_core.arrays import Floats
from pose_estimation.prior.network import FLAGS, VECTORS

WIDTH, BLOCKS, BATCH = 352, 3, 512
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.08


class ResidualMlp(nn.Module):
    """`pose_estimation.prior.network` runs the same layers with NumPy."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        sizes = [inputs, *[WIDTH] * (2 * BLOCKS + 1), 5 * VECTORS + FLAGS]
        self.layers = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        first, *inner, last = self.layers
        state = first(inputs)
        for expand, mix in zip(inner[::2], inner[1::2], strict=True):
            state = state + mix(functional.relu(expand(functional.rms_norm(state, (WIDTH,), eps=1e-6))))
        return last(functional.rms_norm(state, (WIDTH,), eps=1e-6))


def losses(outputs: torch.Tensor, targets: torch.Tensor) -> dict[str, torch.Tensor]:
    """Laplace likelihoods of the vectors, and cross entropies of the flags. Only "loss" is minimised."""
    means, log_scales, logits = outputs.split([3 * VECTORS, 2 * VECTORS, FLAGS], 1)
    vectors, flags = targets.split([3 * VECTORS, FLAGS], 1)
    upright = flags[:, -1]
    errors = (means - vectors).view(-1, VECTORS, 3).abs()
    log_scales = log_scales.view(-1, VECTORS, 2)[..., [0, 0, 1]]
    # Weighting by the root of the scale keeps hard examples from being written off (beta-NLL).
    likelihoods = (errors * (-log_scales).exp() + log_scales) * (log_scales / 2).exp().detach()
    entropies = functional.binary_cross_entropy_with_logits(logits, flags, reduction="none")
    depth, lateral = likelihoods[:, :-2, 2].sum(1), likelihoods[:, :-2, :2].sum((1, 2))
    total = depth + 0.25 * lateral + 1.5 * likelihoods[:, -2:].sum((1, 2)) + 0.5 * entropies[:, :-1].sum(1)
    errors = errors[upright > 0].detach()
    return {
        "loss": (upright * total + 1.5 * entropies[:, -1]).mean(),
        "slope": errors[:, :-2, 2].mean(),
        "up": errors[:, -2].norm(dim=1).mean(),
        "velocity": errors[:, -1].norm(dim=1).mean(),
        "contacts": entropies[upright > 0, :-1].mean().detach(),
        "upright": entropies[:, -1].mean().detach(),
    }


def train(network: ResidualMlp, inputs: Floats, targets: Floats, epochs: int) -> Iterator[None]:
    """Yields after each epoch."""
    data = torch.from_numpy(inputs), torch.from_numpy(targets)
    steps = epochs * (len(inputs) // BATCH)
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 200, 1 - step / steps)
    )
    for _ in range(epochs):
        for rows in torch.randperm(len(inputs))[: steps // epochs * BATCH].split(BATCH):
            optimiser.zero_grad()
            losses(network(data[0][rows].float()), data[1][rows].float())["loss"].backward()
            nn.utils.clip_grad_norm_(network.parameters(), 10.0)
            optimiser.step()
            schedule.step()
        yield


def scores(network: ResidualMlp, inputs: Floats, targets: Floats) -> str:
    with torch.no_grad():
        figures = losses(network(torch.from_numpy(inputs).float()), torch.from_numpy(targets).float())
    return ", ".join(f"{name} {value:.4f}" for name, value in figures.items())


def weights(network: ResidualMlp) -> list[Floats]:
    """Each layer's matrix (inputs + 1, outputs), whose last row is the bias."""
    return [
        torch.vstack([layer.weight.T, layer.bias]).detach().numpy().astype(np.float16)
        for layer in network.layers
    ]
