import pytest
import torch
from torch.nn import functional

from mupeg_baselines.mupeg.network import FlowNetwork
from mupeg_baselines.mupeg.spectral import spectral_conv2d


@pytest.mark.parametrize(("side", "kernel_size"), [(12, 7), (9, 5), (11, 3), (4, 4), (5, 1)])
def test_a_product_of_spectra_is_the_convolution(side, kernel_size):
    torch.manual_seed(side)
    images = torch.randn(2, 3, side, side, dtype=torch.float64)
    weight = torch.randn(4, 3, kernel_size, kernel_size, dtype=torch.float64)
    found = spectral_conv2d(images.permute(2, 3, 0, 1), weight).permute(2, 3, 0, 1)
    torch.testing.assert_close(found, functional.conv2d(images, weight))


def test_the_flow_network_gets_the_same_signatures_and_gradients():
    torch.manual_seed(0)
    network = FlowNetwork().double().eval()
    stacks = torch.randn(1, 50, 60, 60, dtype=torch.float64)
    direct, spectral = torch.nn.Sequential(*network)(stacks), network(stacks)
    torch.testing.assert_close(spectral, direct)
    gradients = [
        torch.autograd.grad(signatures.square().sum(), list(network.parameters()))
        for signatures in (spectral, direct)
    ]
    torch.testing.assert_close(*gradients)


def test_folding_the_normalisation_leaves_the_papers_network_with_the_same_signatures():
    torch.manual_seed(0)
    network = FlowNetwork(normalised=True)
    stacks = torch.randn(3, 50, 60, 60)
    with torch.no_grad():
        network(3 * stacks + 1)  # moves the running statistics
        expected = network.eval()(stacks)
        network.fold_normalisation()
        plain = FlowNetwork().eval()
        plain.load_state_dict(network.state_dict())
        torch.testing.assert_close(plain(stacks), expected, rtol=1e-3, atol=1e-3)
