"""python -m mupeg_builders.segmenters.training OUT.safetensors [--steps N]

It keeps a checkpoint beside OUT, and goes on from it when run again.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional
from tqdm import tqdm, trange

from mupeg_bench.person_masks.network import MaskNetwork
from mupeg_builders.segmenters.training.backgrounds import background
from mupeg_builders.segmenters.training.samples import draw_sample, sprites_of_walk
from mupeg_eval.files import whole_file

STEPS, BATCH, LEARNING_RATE = 20_000, 16, 4e-3
WALKS, BACKGROUNDS, BACKGROUND_SIDE = 400, 3000, 192
_CHECKPOINT_STEPS = 500


def train(out: Path, steps: int, walks: int = WALKS, backgrounds: int = BACKGROUNDS) -> None:
    sprites = [it for walk in trange(walks, desc="people") for it in sprites_of_walk(walk)]
    settings = [
        background(np.random.default_rng([0, number]), BACKGROUND_SIDE).astype(np.uint8)
        for number in trange(backgrounds, desc="backgrounds")
    ]
    torch.manual_seed(0)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = MaskNetwork().to(device).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    checkpoint, done = out.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["step"]
    progress, average = tqdm(range(done, steps), "training", steps, initial=done), None
    for step in progress:
        rng = np.random.default_rng([1, step])
        batch = zip(*(draw_sample(rng, sprites, settings) for _ in range(BATCH)), strict=True)
        frames, backdrops, covers = (torch.from_numpy(np.stack(it)).to(device) for it in batch)
        rate = min(1, (step + 1) / 200) * (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        with torch.autocast(device.type, torch.bfloat16):
            logits = network(frames, backdrops)
        loss = _loss(logits, covers)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        average = 0.99 * (average or loss.item()) + 0.01 * loss.item()
        progress.set_postfix(loss=f"{average:.4f}", refresh=False)
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            with whole_file(checkpoint) as partial:
                torch.save({**state, "step": step + 1}, partial)
            with whole_file(out) as partial:
                weights = network.state_dict().items()
                save_file({name: value.cpu().contiguous() for name, value in weights}, partial)


def _loss(logits: torch.Tensor, covers: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, and a soft IoU so that small people count as much as large ones."""
    # A pixel is the person's only if they cover most of it: the others would paste as a halo.
    targets = ((covers - 0.55) * 4 + 0.5).clamp(0, 1)
    guesses = logits.sigmoid()
    shared = (guesses * targets).sum((1, 2))
    union = (guesses + targets).sum((1, 2)) - shared
    overlap = ((shared + 10) / (union + 10)).mean()
    return 4 * functional.binary_cross_entropy_with_logits(logits, targets) + 1 - overlap


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    train(arguments.out, arguments.steps)
