"""The four-layer network that turns 25 flow maps into a gait signature."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mupeg_baselines.mupeg.spectral import pooled_conv2d
from mupeg_bench.nn.devices import CPU
from mupeg_eval.tracks import WINDOW_FRAMES


class _Convolution(NamedTuple):
    channels: int
    kernel_size: int
    max_pool: bool


_CONVOLUTIONS = (
    _Convolution(channels=96, kernel_size=7, max_pool=True),
    _Convolution(channels=192, kernel_size=5, max_pool=True),
    _Convolution(channels=512, kernel_size=3, max_pool=True),
    _Convolution(channels=512, kernel_size=2, max_pool=False),
)
_OUTPUT_SIDE = 3  # what those leave of a 60×60 map
_SIGNATURE_SIZE = 2048
_DROPOUT = 0.4


class FlowNetwork(nn.Sequential):
    """From stacks of flow, (batch, 50, 60, 60), to signatures.

    With `normalised`, each activation begins with a batch normalisation, which speeds training up.
    `fold_normalisation` then leaves the paper's network.
    """

    def __init__(self, normalised: bool = False) -> None:
        super().__init__()
        in_channels = 2 * WINDOW_FRAMES
        for channels, kernel_size, max_pool in _CONVOLUTIONS:
            self.append(nn.Conv2d(in_channels, channels, kernel_size))
            if max_pool:  # before the ReLU, which gives the same result for a quarter of the work
                self.append(nn.MaxPool2d(2))
            self.append(_activation(channels, normalised))
            in_channels = channels
        fully_connected = nn.Linear(in_channels * _OUTPUT_SIDE**2, _SIGNATURE_SIZE)
        self.extend([nn.Flatten(), nn.Dropout(_DROPOUT), fully_connected])
        self.append(_activation(_SIGNATURE_SIZE, normalised))
        for layer in self:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, input: Tensor) -> Tensor:
        """The signatures. On a processor, the large convolutions go through their spectra."""
        layers, maps = list(self), input
        while maps.device.type == CPU and isinstance(layers[1], nn.MaxPool2d):
            convolution, _, activation, *layers = layers
            assert isinstance(convolution, nn.Conv2d)
            maps = activation(pooled_conv2d(maps, convolution))
        signatures: Tensor = nn.Sequential(*layers)(maps)
        return signatures

    @torch.no_grad()
    def fold_normalisation(self) -> None:
        """Move each normalisation into the weights before it. Pooling commutes with it."""
        for index, layer in enumerate(self):
            if isinstance(layer, nn.Conv2d | nn.Linear):
                weight, bias = layer.weight, layer.bias
            elif isinstance(layer, _NormalisedReLU):
                assert bias is not None
                assert layer.running_mean is not None
                assert layer.running_var is not None
                scale = (layer.running_var + layer.eps).rsqrt()
                weight.movedim(0, -1).mul_(scale)
                bias.sub_(layer.running_mean).mul_(scale)
                self[index] = nn.ReLU(inplace=True)


class _NormalisedReLU(nn.BatchNorm1d):
    """Batch normalisation with no learnt scale, which could turn negative, and then a ReLU."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, affine=False)

    def forward(self, input: Tensor) -> Tensor:
        """It takes maps or vectors, and keeps the layout that `pooled_conv2d` gives to maps."""
        by_pixel = input.movedim((0, 1), (-2, -1))
        normalised = super().forward(by_pixel.flatten(0, -2)).view(by_pixel.shape)
        return normalised.relu().movedim((-2, -1), (0, 1))


def _activation(channels: int, normalised: bool) -> nn.Module:
    return _NormalisedReLU(channels) if normalised else nn.ReLU(inplace=True)


class Classifier(nn.Module):
    """The network, and a last layer that names one of `subjects`."""

    def __init__(self, subjects: int, normalised: bool = False) -> None:
        super().__init__()
        self.signature = FlowNetwork(normalised)
        self.dropout = nn.Dropout(_DROPOUT)
        self.names = nn.Linear(_SIGNATURE_SIZE, subjects)

    def forward(self, stacks: Tensor) -> Tensor:
        """Each subject's logit."""
        logits: Tensor = self.names(self.dropout(self.signature(stacks)))
        return logits


def mirrored(stacks: Tensor) -> Tensor:
    """Flow as it would be in a mirror: sideways motion changes its sign."""
    flipped = stacks.flip(-1)
    flipped[:, ::2] *= -1
    return flipped
