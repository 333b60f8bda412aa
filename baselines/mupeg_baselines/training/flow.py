"""Trains the MuPeG paper's flow network on an edition's training subjects."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from mupeg_baselines.mupeg.network import Classifier, mirrored
from mupeg_bench.datasets.windows import Windows, windows
from mupeg_bench.editions.edition import EditionName
from mupeg_bench.nn.devices import chosen_device
from mupeg_bench.nn.networks import autocast_dtype
from mupeg_bench.nn.training import TrainConfig, fit
from mupeg_bench.views.flow import FLOW, SIDE, UNIT, copy_window, window_left
from mupeg_bench.workers import Workers
from mupeg_eval.errors import InputError
from mupeg_eval.tracks import WINDOW_FRAMES

WindowTable = NDArray[np.int64]  # a row a window, with these columns
_WALK, _START, _LEFT, _TOP, _SUBJECT = _COLUMNS = range(5)


@dataclass(frozen=True)
class FlowRecipe:
    """The settings of the flow network's training."""

    batch_size: int = 64
    lr: float = 1e-3
    weight_decay: float = 0.05
    max_steps: int = 2000
    max_epochs: int = 30  # so that a small edition takes less time
    warmup_share: float = 0.03  # of the steps
    checkpoint_every: int = 100  # steps
    max_shift: int = 5  # pixels each way
    noisy_every: int = 3  # windows
    max_noise: float = 0.25  # the deviation of false flow, in pixels of a map
    noise_grain: int = 3  # pixels


RECIPE = FlowRecipe()


def train_flow(edition: EditionName, out: Path, seed: int, share: float, workers: Workers) -> None:
    """Train for `share` of the recipe's steps on the edition's `train`, and write `out`."""
    walks = windows(edition, "train", FLOW, workers=workers)
    labels = np.unique(list(map(walks.subject_of, walks.tracks)), return_inverse=True)[1]
    table = _window_table(walks, labels)
    if not len(table):
        raise InputError(f"{edition} has too few training walks of more than 25 frames.")

    flow_maps = [_frames_last(track.samples, chosen_device()) for track in walks.tracks]
    full_steps = min(RECIPE.max_steps, RECIPE.max_epochs * len(table) / RECIPE.batch_size)
    steps = math.ceil(share * full_steps)
    config = TrainConfig(
        steps,
        RECIPE.lr,
        seed,
        weight_decay=RECIPE.weight_decay,
        warmup_steps=math.ceil(RECIPE.warmup_share * steps),
        checkpoint_every=RECIPE.checkpoint_every,
        loader_workers=0,
        saved_dtype=torch.float16,
    )
    fit(
        partial(Classifier, int(labels.max()) + 1, normalised=True),
        partial(_draw_batch, table),
        partial(_loss, flow_maps),
        config,
        out,
        finish=lambda network: network.signature.fold_normalisation(),
    )


def _frames_last(maps: NDArray[np.int16], device: str) -> Tensor:
    """The same shape, with each pixel's flow lying together in memory, as the network reads it."""
    by_pixel = torch.tensor(maps, device=device).permute(2, 3, 0, 1).contiguous()
    return by_pixel.permute(2, 3, 0, 1)


def _window_table(walks: Windows, labels: NDArray[np.intp]) -> WindowTable:
    """Every window that holds its person throughout."""
    rows = [
        (walk, start, window_left(track, start), 0, labels[walk])
        for walk, track in enumerate(walks.tracks)
        for start in range(len(track.facts) - WINDOW_FRAMES)
        if track.facts["present"][start : start + WINDOW_FRAMES].all()
    ]
    return np.array(rows).reshape(-1, len(_COLUMNS))


def _draw_batch(table: WindowTable, rng: np.random.Generator) -> list[WindowTable]:
    rows = rng.choice(table, RECIPE.batch_size)
    rows[:, [_LEFT, _TOP]] += rng.integers(-RECIPE.max_shift, RECIPE.max_shift + 1, (len(rows), 2))
    return [rows]


def _loss(flow_maps: list[Tensor], network: Classifier, rows: Tensor) -> Tensor:
    by_pixel = flow_maps[0].new_zeros((SIDE, SIDE, len(rows), WINDOW_FRAMES, 2))
    stacks = by_pixel.permute(2, 3, 4, 0, 1)
    for stack, (walk, start, left, top, _) in zip(stacks, rows.tolist(), strict=True):
        copy_window(flow_maps[walk][start : start + WINDOW_FRAMES], left, top, stack)
    stacks = stacks.flatten(1, 2).to(autocast_dtype(stacks.device)).mul_(UNIT)
    stacks[::2] = mirrored(stacks[::2])
    _add_false_flow(stacks[:: RECIPE.noisy_every])
    return functional.cross_entropy(network(stacks), rows[:, _SUBJECT])


def _add_false_flow(stacks: Tensor) -> None:
    """Noisy footage has flow everywhere, which a simulated edition's does not."""
    count, channels, _, _ = stacks.shape
    side = SIDE // RECIPE.noise_grain
    deviations = RECIPE.max_noise * torch.rand(count, 1, 1, 1, device=stacks.device)
    grains = deviations * torch.randn(count, channels, side, side, device=stacks.device)
    stacks += functional.interpolate(grains, SIDE, mode="bilinear")
