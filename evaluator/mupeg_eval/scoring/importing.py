"""`import_results`: from other tools' files to a submission."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from mupeg_eval.editions.edition import find_edition
from mupeg_eval.errors import InputError
from mupeg_eval.matching.model_outputs import identify_saved
from mupeg_eval.reports.report import Report
from mupeg_eval.scoring.evaluation import evaluate
from mupeg_eval.submissions.method import KEYS, check_tier
from mupeg_eval.submissions.track_files import naming_other_splits
from mupeg_eval.submissions.writing import command_destination, save_submission
from mupeg_eval.tables.files import PathLike


def import_results(
    folder: PathLike,
    edition: PathLike,
    split: str | None = None,
    *,
    tracks: PathLike | None = None,
    embeddings: PathLike | None = None,
    distances: PathLike | None = None,
    index: PathLike | None = None,
    metric: str = "euclidean",
    inputs: str | None = None,
    force: bool = False,
    **method: Any,
) -> Report | None:
    """Turn another tool's saved embeddings, distances or tracks into a submission, and score it.

    Args:
        folder: Where to write the submission.
        edition: The name of a bundled edition, or a built edition's folder.
        split: The split of the probes. The default is `"pair"`, or `"street"` on real scenes.
        tracks: A tracker's tracks.csv, or its MOTChallenge files, called SCENE.txt.
        embeddings: An `.npy` file, or an `.npz` with an array `embeddings`. It has a row for each
            item of both the gallery and the probes. Items of other splits are passed over.
        distances: In place of `embeddings`, an `.npy` file or an `.npz` with an array `distances`.
            It has a row for each probe and a column for each gallery item.
        index: A table of each item's `scene`, `track` and optional `start` and `tier`, in the
            arrays' order. An `.npz` may hold these as arrays instead.
        metric: How embeddings are compared: `"euclidean"` or `"cosine"`.
        inputs: The tier. It must be given unless the index has it, or `tracks` makes it `"video"`.
        force: Also replace files that were edited, or that something else wrote.
        **method: The other keys of method.toml, such as `name`, as `write_submission` takes them.

    Returns:
        The report, or None if the edition lacks the truth to score it by.

    Raises:
        InputError: A file is unreadable or does not fit the index or the edition, the tier is not
            stated or is not the index's, or a file in `folder` is in the way. Nothing is written
            then.

    Example:
        >>> import numpy as np
        >>> from mupeg_eval import import_results
        >>> from mupeg_eval.editions import bundled_folder
        >>> from mupeg_eval.truth import read_people
        >>> truth = bundled_folder("open-mini") / "truth"
        >>> items = read_people(truth / "gallery") + read_people(truth / "pair")
        >>> np.savez(
        ...     "model.npz",
        ...     embeddings=[[int(item.subject[-2:])] for item in items],  # a perfect model
        ...     scene=[item.scene for item in items],
        ...     track=[item.track for item in items],
        ... )
        >>> report = import_results("imported", "open-mini", embeddings="model.npz", inputs="masks")
        >>> report.retrieval.rank1.accuracy
        1.0
    """
    if unknown := sorted(set(method) - set(KEYS)):
        raise InputError(f"method.toml has no key {unknown[0]}. Choose from {', '.join(KEYS)}.")
    given = {"embeddings": embeddings, "distances": distances}
    arrays = {kind: Path(path) for kind, path in given.items() if path is not None}
    if len(arrays) > 1 or (not arrays and (tracks is None or index is not None)):
        raise InputError("give --embeddings or --distances, or --tracks, or one of each kind.")
    destination = command_destination(folder, "mupeg import", force)
    found = find_edition(edition)
    split = split or found.default_split
    answers, exported_tier = None, None
    for kind, path in arrays.items():
        table = None if index is None else Path(index)
        answers, exported_tier = identify_saved(kind, path, table, found, split, metric)
    inputs = _tier(inputs, exported_tier, has_tracks=tracks is not None)
    scored = "people.csv" if answers else "tracks.csv"
    stated = {"inputs": inputs, "edition": edition, "split": split}
    report = None
    with naming_other_splits(tracks, found, [split]):
        # Scoring checks every row, so it comes first: a refusal leaves the folder as it was.
        if any(found.folder.glob(f"truth/{split}/{scored}*")):
            report = evaluate(answers or (), edition, split, inputs=inputs, tracks=tracks)
        save_submission(destination, answers, tracks, method | stated)
    return report and replace(report, name=method.get("name"))


def _tier(inputs: str | None, exported: str | None, has_tracks: bool) -> str:
    """The export's tier binds, so that a model that saw true masks cannot enter at tier video."""
    if exported is None:
        if inputs is None and not has_tracks:
            raise InputError(
                "the tier is not stated. Give --inputs masks, boxes or pose if the model was "
                "given those, or give its own --tracks."
            )
        return inputs or "video"
    export = f"the model ran on an export at tier {exported}"
    if inputs is not None and check_tier(inputs, "--inputs") != exported:
        raise InputError(f"{export}. Leave out --inputs.")
    if has_tracks and exported != "video":
        raise InputError(
            f"{export}, along the true tracks. Leave out --tracks, or export with --tracks too."
        )
    if not has_tracks and exported == "video":
        raise InputError(f"{export}. Give --tracks, with the export's folder tracks/SPLIT.")
    return exported
