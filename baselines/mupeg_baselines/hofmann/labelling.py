"""Keeps people's labels from frame to frame: flow carries them, and clusters take them over."""

import numpy as np
from numpy.typing import NDArray

from mupeg_baselines.hofmann.expansion import Labels
from mupeg_baselines.hofmann.motion import Clusters, Flow

_BODY_WIDTH = 0.13  # statures
_LARGEST_LIMB = 0.05  # square statures
_OPPOSED = -0.2  # the cosine of the angle between two headings
_MEMORY = 0.8  # the share of a label's heading that lasts to the next frame


def carry(labels: Labels, flow: Flow, corner: tuple[int, int], onto: Labels) -> None:
    """Write each label where its flow leads. `labels` starts at `corner` (left, top) of `onto`."""
    y, x = np.nonzero(labels)
    to_x, to_y = (np.column_stack([x, y]) + corner + flow[y, x].round().astype(int)).T
    inside = (to_x >= 0) & (to_x < onto.shape[1]) & (to_y >= 0) & (to_y < onto.shape[0])
    onto[to_y[inside], to_x[inside]] = labels[y, x][inside]


class Labeller:
    """Labels count from 1, since 0 is the background."""

    def __init__(self, stature: float) -> None:
        self._stature = stature
        self._headings = [0j]  # by label

    def label(self, clusters: Clusters, carried: Labels) -> list[int]:
        """For each cluster, the label that covers most of it and can be its own; else a new one."""
        areas, candidates, fits = _overlaps(clusters, carried)
        across, ways = clusters.modes[:, 0], np.exp(1j * clusters.modes[:, 2])
        is_limb = areas < _LARGEST_LIMB * self._stature**2
        labels = [0] * len(areas)
        owners: dict[int, int] = {}
        for cluster in np.argsort(-fits.max(axis=1, initial=0), kind="stable").tolist():
            best_first = np.argsort(-fits[cluster], kind="stable")
            for label in candidates[best_first[: np.count_nonzero(fits[cluster])]].tolist():
                heading = self._headings[label]
                if (ways[cluster] * heading.conjugate()).real < _OPPOSED * abs(heading):
                    continue
                # Two bodies side by side are two people, even if they came in as one.
                owner = owners.setdefault(label, cluster)
                close = abs(across[cluster] - across[owner]) < _BODY_WIDTH * self._stature
                if close or is_limb[cluster] or is_limb[owner]:
                    labels[cluster] = label
                    break
            else:
                labels[cluster] = len(self._headings)
                self._headings.append(0j)
        for label in set(labels):
            now = (areas * ways)[np.equal(labels, label)].sum()
            self._headings[label] = _MEMORY * self._headings[label] + now
        return labels


def _overlaps(
    clusters: Clusters, carried: Labels
) -> tuple[NDArray[np.intp], Labels, NDArray[np.intp]]:
    """The clusters' areas, the labels carried onto them, and the pixels that each two share."""
    moving = clusters.members >= 0
    labels, column = np.unique(carried[moving], return_inverse=True)
    shape = len(clusters.modes), len(labels)
    cells = clusters.members[moving] * len(labels) + column
    shared = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    return shared.sum(axis=1), labels[labels > 0], shared[:, labels > 0]
