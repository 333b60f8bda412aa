"""Convolution as a product of spectra, for large kernels on a processor.

It needs about a fifth of the multiplications of the flow network's 7×7 and 5×5 layers. The
Fourier transforms are products with small matrices, because `torch.fft` has no bfloat16 on a
processor. Maps are laid out as (row, column, batch, channel), so that no step needs a transpose.
"""

from functools import cache
from math import tau
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class _Transforms(NamedTuple):
    """Each frequency has a row for its real part, and then one for its imaginary part."""

    rows: Tensor
    columns: Tensor
    inverse_columns: Tensor  # these two give only the outputs that do not wrap round
    inverse_rows: Tensor
    kernel_real: Tensor  # conjugated, since networks correlate
    kernel_imaginary: Tensor


def pooled_conv2d(images: Tensor, convolution: nn.Conv2d) -> Tensor:
    """What an unpadded convolution and 2×2 max pooling make of square images.

    It is fastest if `images` are laid out as its result is, by (row, column, batch, channel).
    """
    assert convolution.bias is not None
    maps = images.permute(2, 3, 0, 1).contiguous()
    pooled = _max_pool(spectral_conv2d(maps, convolution.weight))
    return (pooled + convolution.bias.to(pooled.dtype)).permute(2, 3, 0, 1)


def _max_pool(maps: Tensor) -> Tensor:
    one_image = maps.flatten(2)[None].permute(0, 3, 1, 2)
    pooled = functional.max_pool2d(one_image, 2).permute(0, 2, 3, 1).squeeze(0)
    return torch.unflatten(pooled, 2, maps.shape[2:])


def spectral_conv2d(maps: Tensor, weight: Tensor) -> Tensor:
    """As `conv2d` with no bias or padding, for square maps of (row, column, batch, channel)."""
    side, _, batch, in_channels = maps.shape
    out_channels, _, kernel_size, _ = weight.shape
    out_side = side - kernel_size + 1
    transforms = _transforms(side, kernel_size, maps.dtype)

    spectra = transforms.rows @ maps.reshape(side, -1)
    spectra = transforms.columns @ spectra.view(-1, 2 * side, batch * in_channels)
    real, imaginary = spectra.view(-1, 2, batch, in_channels).unbind(1)
    times_i = torch.stack([-imaginary, real], 1)

    taps = weight.to(maps.dtype).permute(2, 3, 1, 0).reshape(kernel_size**2, -1)
    kernel_real = (transforms.kernel_real @ taps).view(-1, in_channels, out_channels)
    kernel_imaginary = (transforms.kernel_imaginary @ taps).view_as(kernel_real)

    products = spectra.view(-1, 2 * batch, in_channels) @ kernel_real
    products.baddbmm_(times_i.flatten(1, 2), kernel_imaginary)

    outputs = transforms.inverse_columns @ products.view(-1, 2 * side, batch * out_channels)
    outputs = transforms.inverse_rows @ outputs.view(-1, out_side * batch * out_channels)
    return outputs.view(out_side, out_side, batch, out_channels)


@cache
def _transforms(side: int, kernel_size: int, dtype: torch.dtype) -> _Transforms:
    out_side = side - kernel_size + 1
    steps = torch.arange(side, dtype=torch.float64)
    angles = tau / side * steps.outer(steps)
    cosine, sine = angles.cos(), angles.sin()

    # A real map's spectrum is symmetric, so half of the rows' frequencies stand for all.
    half = side // 2 + 1
    multiplicity = torch.where(2 * steps[:half] % side == 0, 1, 2)
    rows = torch.stack([cosine, -sine], 1)[:half]
    inverse_rows = (rows * multiplicity[:, None, None]).flatten(0, 1).T[:out_side] / side

    to_real, to_imaginary = torch.hstack([cosine, sine]), torch.hstack([-sine, cosine])
    columns = torch.stack([to_real, to_imaginary], 1).flatten(0, 1)
    inverse_columns = columns.T.reshape(2, side, -1)[:, :out_side].flatten(0, 1) / side

    phases = angles[:half, None, :kernel_size, None] + angles[None, :, None, :kernel_size]
    phases = phases.reshape(half * side, kernel_size**2)
    matrices = (
        rows.flatten(0, 1),
        columns,
        inverse_columns,
        inverse_rows,
        phases.cos(),
        phases.sin(),
    )
    return _Transforms(*(matrix.to(dtype).contiguous() for matrix in matrices))
