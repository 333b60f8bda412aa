"""A small U-Net that sees a frame beside its estimated background."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from mupeg_bench.patch import Image
from mupeg_eval.errors import InputError

_SIDE_MULTIPLE, _BATCH_PIXELS = 16, 100_000
_WIDTHS = (16, 32, 64, 96)  # at a half, a quarter, an eighth and a sixteenth of the size


def _layer(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class MaskNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = _WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(8, half, 2, 4), _layer(half, half)),
                nn.Sequential(_layer(half, quarter, 2), _layer(quarter, quarter)),
                nn.Sequential(_layer(quarter, eighth, 2), _layer(eighth, eighth)),
                nn.Sequential(
                    _layer(eighth, sixteenth, 2),
                    _layer(sixteenth, sixteenth),
                    _layer(sixteenth, sixteenth),
                ),
            ]
        )
        steps = [(sixteenth, eighth), (eighth, quarter), (quarter, half)]
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in steps)
        self.up = nn.ModuleList(
            nn.Sequential(_layer(narrow, narrow), _layer(narrow, narrow)) for _, narrow in steps
        )
        self.head = nn.Conv2d(half, 4, 3, padding=1)  # each output is one of 2×2 pixels

    def forward(self, frames: Tensor, backdrops: Tensor) -> Tensor:
        """From RGB bytes, (batch, height, width, 3), to logits, (batch, height, width)."""
        features, skips = _inputs(frames.float(), backdrops.float()), []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            features = stage(functional.interpolate(narrow(features), scale_factor=2) + skip)
        return functional.pixel_shuffle(self.head(features), 2)[:, 0].float()


def _inputs(frames: Tensor, backdrops: Tensor) -> Tensor:
    """The frame; the change, with faint ones stretched; the background; and their ratio."""
    change = frames - backdrops
    light, empty_light = (
        (it[..., :1] + it[..., 1:2] + it[..., 2:]) / 3 + 16 for it in (frames, backdrops)
    )
    channels = [
        frames / 64 - 2,
        2 * change / (change.abs() + 16),
        empty_light / 64 - 2,
        # A shadow scales the light, so this is even across it whatever it falls on.
        4 * (light - empty_light) / (light + empty_light),
    ]
    return torch.cat(channels, dim=3).permute(0, 3, 1, 2)


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{path} does not hold this segmenter's weights ({str(error)[:200]}). Give a "
            "safetensors file of its state_dict; pickled checkpoints are not opened."
        ) from error
    network.eval()


class Predictor:
    """Runs the network on the processor, in one thread, so that worker counts change no mask."""

    def __init__(self, weights: Path) -> None:
        self._network = MaskNetwork()
        load_weights(self._network, weights)
        for layer in self._network.modules():
            if isinstance(layer, nn.Sequential) and isinstance(layer[1], nn.BatchNorm2d):
                assert isinstance(layer[0], nn.Conv2d)
                layer[0], layer[1] = fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()
        self._network.to(memory_format=torch.channels_last)

    def __call__(
        self, frames: Sequence[Image], backdrops: Sequence[Image]
    ) -> list[NDArray[np.float32]]:
        """Logits for pictures of about one size."""
        if not frames:
            return []
        sides = np.max([frame.shape[:2] for frame in frames], axis=0)
        height, width = (-(-sides // _SIDE_MULTIPLE) * _SIDE_MULTIPLE).tolist()
        count, logits = max(1, _BATCH_PIXELS // (height * width)), []
        with torch.inference_mode(), _one_thread():
            for first in range(0, len(frames), count):
                batch = (
                    _padded(it[first : first + count], height, width) for it in (frames, backdrops)
                )
                logits.extend(self._network(*batch).numpy())
        return [it[: f.shape[0], : f.shape[1]] for it, f in zip(logits, frames, strict=True)]


def _padded(images: Sequence[Image], height: int, width: int) -> Tensor:
    padded = [
        cv2.copyMakeBorder(it, 0, height - len(it), 0, width - it.shape[1], cv2.BORDER_REPLICATE)
        for it in images
    ]
    return torch.from_numpy(np.stack(padded))


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
