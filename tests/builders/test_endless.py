"""Training without end."""

import pickle
from itertools import islice

import numpy as np
import pytest
from torch.utils.data import DataLoader

from mupeg_bench import collate
from mupeg_builders import draws
from mupeg_builders.endless import EndlessScenes, EndlessSilhouettes, studio
from mupeg_builders.simulator.subject import draw_subject
from mupeg_eval.errors import InputError

SMALL = {"size": (96, 72), "places": 2, "frames": 8}


def keys_drawn_from(monkeypatch, make):
    """The key of each stream of draws that `make` opens."""
    keys, original = [], draws.Draws.__init__

    def recording(self, *key):
        keys.append(key)
        original(self, *key)

    with monkeypatch.context() as patch:
        patch.setattr(draws.Draws, "__init__", recording)
        make()
    return keys


@pytest.mark.parametrize("seed", [1, "2", np.int64(2)], ids=repr)
def test_an_editions_seed_gives_none_of_its_subjects_or_places(monkeypatch, seed):
    studio.nth_place.cache_clear()
    dataset = EndlessSilhouettes(walks=1, people=2, seed=seed, **SMALL)
    keys = keys_drawn_from(monkeypatch, lambda: dataset[0])
    (of_an_edition,) = keys_drawn_from(monkeypatch, lambda: draw_subject(int(seed), "0"))
    subjects = {key for key in keys if key[1:2] == ("subject",)}
    assert len(subjects) == 2
    assert of_an_edition not in subjects
    assert all(isinstance(key[0], str) for key in subjects)
    assert not any(key[0] == "place" and key[1] != "train" for key in keys)


def test_a_scene_has_every_tier_and_nobody_is_seen_twice():
    items = list(islice(EndlessScenes(people=(2, 3), **SMALL), 3))
    for item in items:
        people = item["people"]
        assert item["video"].shape == (8, 72, 96, 3)
        assert len(item["subjects"]) == len(item["pose"]) == len(item["boxes"]) == people
        assert item["masks"].sum(axis=0).max() == 1
        assert item["present"][0].all()
        x, y, seen = np.moveaxis(item["pose"], -1, 0)
        left, top, width, height = np.moveaxis(item["boxes"][:, :, None], -1, 0)
        outside = np.max([left - x, x - left - width, top - y, y - top - height], axis=0)
        assert outside[seen > 0].max() < 2
    subjects = [subject for item in items for subject in item["subjects"]]
    assert len(set(subjects)) == len(subjects) > len(items)
    assert collate(items)["pose"].shape[2:] == (8, 17, 3)


def test_an_item_is_several_walks_of_one_of_the_subjects():
    items = list(islice(EndlessSilhouettes(walks=2, subjects=2, **SMALL), 5))
    assert {item["subject"] for item in items} == {0, 1}
    walks = np.concatenate([item["silhouette"] for item in items])
    assert walks.shape == (10, 8, 64, 44)
    assert len({walk.tobytes() for walk in walks}) == len(walks)
    assert 0.1 < walks.mean() / 255 < 0.4


def test_workers_share_the_same_items_out():
    dataset = EndlessSilhouettes(walks=1, seed=3, start=5, **SMALL)
    expected = [dataset[index]["silhouette"] for index in range(5, 9)]
    loader = DataLoader(pickle.loads(pickle.dumps(dataset)), num_workers=2)
    for batch, silhouette in zip(loader, expected, strict=False):
        np.testing.assert_array_equal(batch["silhouette"][0], silhouette)
    other = EndlessSilhouettes(walks=1, seed=4, **SMALL)[5]["silhouette"]
    assert (other != expected[0]).any()


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"people": 9}, "from 1 to 8"),
        ({"people": (3, 2)}, "least, most"),
        ({"people": 3, "subjects": 2}, "cannot fill"),
        ({"frames": 500}, "from 1 to 100"),
        ({"size": (100, 100)}, "4:3"),
        ({"seed": "endless"}, "whole number"),
        ({"walks": 0}, "from 1"),
    ],
)
def test_what_cannot_be_drawn_is_refused(choices, cause):
    with pytest.raises(InputError, match=cause):
        EndlessSilhouettes(**choices)
