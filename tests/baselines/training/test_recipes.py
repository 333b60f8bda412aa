import numpy as np
import torch

from mupeg_baselines.training.crowds import CrowdConfig, draw_crowd
from mupeg_baselines.training.occlusion import Draws, OccluderConfig, add_static_occluder


def test_a_board_hides_a_strip_that_moves_as_the_walker_passes():
    draws = Draws(*torch.zeros(8, 1, 1, 1, 1))
    times = torch.tensor([0.0, 10]).view(1, 2, 1, 1)
    config = OccluderConfig(half_width=4, speed=1, top=0)
    (seen,) = add_static_occluder(torch.ones(1, 2, 3, 64, 48), times, draws, config)
    assert seen[:, :, :32].all()
    hidden = [np.flatnonzero(frame[0, -1] == 0).tolist() for frame in seen]
    assert hidden == [list(range(20, 28)), list(range(10, 18))]


def test_a_sorted_crowd_runs_from_the_back_to_the_front():
    config = CrowdConfig(count_probabilities=(0, 0, 0, 0, 0, 1), sorted_probability=1)
    feet = [pose.feet for pose in draw_crowd(np.random.default_rng(0), config, 128, 112)]
    assert len(feet) == 5
    assert feet == sorted(feet)
