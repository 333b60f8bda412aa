"""The paper's recogniser: frozen signatures, a classifier fitted on the gallery, and a vote."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from mupeg_baselines.baseline import OPEN_SCORE_DIGITS, Job, Row, answer_rows, gallery_walks
from mupeg_baselines.mupeg.network import Classifier, FlowNetwork, mirrored
from mupeg_bench.datasets.windows import Windows, window_starts
from mupeg_bench.nn.devices import chosen_device
from mupeg_bench.nn.networks import load_fused, to_inference_device
from mupeg_bench.views.view import TrackView, View, frames_from

_L2_PENALTY = 1e-4  # on the classifier's weights
_SOLVER_ITERATIONS = 100
_BATCH_SIZE = 64  # windows
_MIN_PRESENCE = 0.5  # of a window's frames


@dataclass(frozen=True)
class FlowRecogniser:
    """On a closed split it gives no scene rows: the evaluator takes each track's majority.

    Window rows make no claims on an open split, so there each track has a scene row too.
    """

    view: View
    weights: Callable[[Job], Path]  # may train them first

    def __call__(self, job: Job, probes: Windows) -> list[Row]:
        network = load_network(self.weights(job))
        signatures, names = self._enrol(network, job.enrolled(self.view))
        subjects, labels = np.unique(names, return_inverse=True)
        classify = fit_classifier(signatures, torch.from_numpy(labels))
        answered = [
            (track, starts) for track in probes.tracks if (starts := _answered_starts(track))
        ]
        batches = (classify(_signatures(network, stacks)) for stacks in self._batches(answered))
        logits = chain.from_iterable(batches)
        rows = []
        for track, starts in tqdm(answered, "naming", mininterval=0.5):
            probabilities = torch.stack(list(islice(logits, len(starts)))).softmax(1)
            if probes.scenes.is_open:
                subject, score = track_claim(probabilities, _presence(track, starts))
                rows += answer_rows(track, [None], [(str(subjects[subject]), score)])
            best = probabilities.max(1)
            scores = (round(probability, 2) for probability in best.values.tolist())
            answers = zip(subjects[best.indices.numpy()].tolist(), scores, strict=True)
            rows += answer_rows(track, starts, answers)
        return rows

    def _enrol(self, network: FlowNetwork, enrolled: Windows) -> tuple[Tensor, list[str]]:
        """The signature and subject of each gallery window, and then of each mirror image."""
        walks = [(walk, _enrolled_starts(walk)) for walk in gallery_walks(enrolled)]
        names = [enrolled.subject_of(walk) for walk, starts in walks for _ in starts]
        as_filmed, flipped = [], []
        for stacks in self._batches(tqdm(walks, "enrolling", mininterval=0.5)):
            as_filmed.append(_signatures(network, stacks))
            flipped.append(_signatures(network, mirrored(stacks)))
        return torch.cat([*as_filmed, *flipped]), 2 * names

    def _batches(self, tracks: Iterable[tuple[TrackView, list[int]]]) -> Iterator[Tensor]:
        """The windows at each track's starts. Batches span tracks, since full ones are faster."""
        stacks = (self.view.window(track, start) for track, starts in tracks for start in starts)
        while batch := list(islice(stacks, _BATCH_SIZE)):
            yield torch.from_numpy(np.stack(batch))


def _enrolled_starts(walk: TrackView) -> list[int]:
    """Windows that hold the person throughout, unless the walk is too short to have one."""
    whole: list[int] = window_starts(walk, partial=False).tolist()
    return whole or window_starts(walk, partial=True).tolist()


def _answered_starts(track: TrackView) -> list[int]:
    """Windows that hold the person for most of their frames, so that glimpses do not vote."""
    starts: list[int] = window_starts(track, partial=True).tolist()
    shares = zip(starts, _presence(track, starts), strict=True)
    return [start for start, share in shares if share > _MIN_PRESENCE] or starts


def _presence(track: TrackView, starts: list[int]) -> list[float]:
    """The share of each window's frames that hold the person."""
    return [float(frames_from(track.facts["present"], start).mean()) for start in starts]


def track_claim(probabilities: Tensor, presence: list[float]) -> tuple[int, float]:
    """The subject with the highest mean probability over a track's windows, and that mean.

    A window counts only as far as it holds the person, so that a glimpse makes a weak claim.
    """
    means = (probabilities * torch.tensor(presence)[:, None]).mean(0)
    return int(means.argmax()), round(float(means.max()), OPEN_SCORE_DIGITS)


def load_network(weights: Path) -> FlowNetwork:
    """On the chosen device, without the layer that named the training subjects."""
    with safe_open(weights, "pt") as file:
        subjects = file.get_slice("names.bias").get_shape()[0]
    return to_inference_device(load_fused(Classifier(subjects), weights).signature, chosen_device())


def _signatures(network: FlowNetwork, stacks: Tensor) -> Tensor:
    inputs = stacks.to(next(network.parameters()))
    return functional.normalize(network(inputs).float().cpu())


def fit_classifier(signatures: Tensor, labels: Tensor) -> Callable[[Tensor], Tensor]:
    """A softmax layer. Its loss is convex, so it is solved and needs no seed."""
    mean = signatures.mean(0)
    centred = signatures - mean
    weights = torch.zeros(signatures.shape[1], int(labels.max()) + 1, requires_grad=True)
    solver = torch.optim.LBFGS(
        [weights], max_iter=_SOLVER_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        solver.zero_grad()
        penalty = _L2_PENALTY / 2 * weights.square().sum()
        value = functional.cross_entropy(centred @ weights, labels) + penalty
        torch.autograd.backward(value)
        return value

    solver.step(loss)
    return lambda probes: (probes - mean) @ weights.detach()
