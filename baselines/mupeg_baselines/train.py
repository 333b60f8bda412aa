"""Trains a method's networks, and finds the weights again."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from filelock import FileLock

from mupeg_bench.editions.edition import EditionName, named_folder, open_edition
from mupeg_bench.home import home
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.workers import Workers, open_workers
from mupeg_eval.digests import digest_of
from mupeg_eval.editions import bundled_editions
from mupeg_eval.editions.manifest import Manifest
from mupeg_eval.editions.official import official_manifest
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import write_json

_RECORD = "training.json"
_FALLBACK_EDITION = "open-v1"
_MAX_SHARE = 100


@dataclass(frozen=True)
class Family:
    """The baselines that share a folder of weights."""

    networks: dict[str, str]  # each file's stem, and the function that trains it
    hours: float  # roughly, on open-v1 with two cores
    revision: int = 1  # of the recipe, so that an earlier one's weights are not reused


FAMILIES = {
    "mupeg": Family({"flow": "mupeg_baselines.training.flow:train_flow"}, hours=0.5, revision=2),
    "crowdgait": Family(
        {
            "finder": "mupeg_baselines.training.detector:train_detector",
            "embedder": "mupeg_baselines.training.embedder:train_embedder",
        },
        hours=1.25,
    ),
}


def training_edition(edition: EditionName) -> tuple[EditionName, Manifest]:
    """The edition itself or, if it has no training subjects, open-v1."""
    if str(edition) in bundled_editions():
        name = edition
        manifest = official_manifest(str(edition))
    else:
        opened = open_edition(edition)
        # By its name, a simulated edition can still be given its training split.
        by_name = opened.folder == named_folder(opened.name).absolute()
        name = opened.name if by_name else edition
        manifest = opened.manifest
    declared = manifest.edition in bundled_editions() and "train" in manifest.recipe["splits"]
    if declared or "train" in manifest.splits:
        return name, manifest
    return _FALLBACK_EDITION, official_manifest(_FALLBACK_EDITION)


def weights_folder(family: str, edition: EditionName, seed: int = 0, share: float = 1) -> Path:
    """Where `train` keeps these weights, if it is given no folder."""
    record = _record(family, edition, seed, share)
    return home() / "weights" / f"{family}-{record['edition']}-{digest_of(record)[:8]}"


def _record(family: str, edition: EditionName, seed: int, share: float) -> dict[str, object]:
    name, manifest = training_edition(edition)
    # Footage can change under one recipe, which a simulation cannot.
    simulated = manifest.recipe["source"] == "simulator"
    source = None if simulated else open_edition(name).split("train").source_digest
    data = {"edition": manifest.edition, "data": digest_of(manifest.identity, source)}
    revision = FAMILIES[family].revision
    method = family if revision == 1 else f"{family}, revision {revision}"
    return {"method": method, **data, "seed": seed, "share": float(share)}


def trained_on(folder: Path) -> str:
    """The edition that a folder of weights was trained on."""
    try:
        return str(json.loads((folder / _RECORD).read_bytes())["edition"])
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder} is not a folder that `mupeg train` wrote.") from error


def weights_file(folder: Path, network: str) -> Path:
    """A network's file in a folder that `train` wrote."""
    if not (path := _weights_path(folder, network)).is_file():
        raise InputError(f"{path} is missing. Run the `mupeg train` for this method to its end.")
    return path.absolute()


def untrained_networks(family: str, folder: Path) -> list[str]:
    """The family's networks that have no file in the folder yet."""
    networks = FAMILIES[family].networks
    return [network for network in networks if not _weights_path(folder, network).exists()]


def _weights_path(folder: Path, network: str) -> Path:
    return folder / f"{network}.safetensors"


def _has_record(folder: Path, record: dict[str, object]) -> bool:
    try:
        return bool(json.loads((folder / _RECORD).read_bytes()) == record)
    except (FileNotFoundError, ValueError):
        return False


def _claim(folder: Path, record: dict[str, object]) -> None:
    """Training only ever adds files, and only to its own folder."""
    if _has_record(folder, record):
        return
    if any(any(folder.glob(pattern)) for pattern in (_RECORD, "*.safetensors", "*.checkpoint")):
        raise InputError(f"{folder} holds another training's weights. Choose a new folder.")
    write_json(folder / _RECORD, record)


def train(
    name: str,
    edition: EditionName,
    out: Path | None = None,
    seed: int = 0,
    share: float = 1,
    workers: Workers | int | None = None,
) -> Path:
    """Do what is left of the training, and return the weights' folder. `share` shortens it."""
    if (family := name.partition("-")[0]) not in FAMILIES:
        raise InputError(f"{name!r} has nothing to train. Choose from {', '.join(FAMILIES)}.")
    if not (0 < share <= _MAX_SHARE and 0 <= seed < 2**31):
        raise InputError(
            f"--share must be above 0 and at most {_MAX_SHARE}, and --seed from 0 to 2³¹ − 1."
        )
    folder = out or weights_folder(family, edition, seed, share)
    record = _record(family, edition, seed, share)
    trainers = {network: resolve_name(path) for network, path in FAMILIES[family].networks.items()}
    if not untrained_networks(family, folder) and _has_record(folder, record):
        return folder  # with no lock, since the folder may be read-only
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        _claim(folder, record)
        source = training_edition(edition)[0]
        for network in untrained_networks(family, folder):
            print(
                f"Training the {network} network on {record['edition']}. All of {family} takes "
                f"about {FAMILIES[family].hours * share:.2g} hours on open-v1 with two cores, or "
                "minutes with a GPU. If stopped, it goes on when run again.",
                file=sys.stderr,
            )
            opened = obtain(source, ["train"])
            with open_workers(workers) as pool:
                trainers[network](opened.folder, _weights_path(folder, network), seed, share, pool)
    return folder
