"""Gathers the boards, from the entries' files or from the scores that the package stores.

Stored scores are only ever the installed package's, which are as trustworthy as its code. They
stand in for a board of baselines alone, and only while the files that they came from are the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from mupeg_eval.editions import DEFAULT_SPLIT, bundled_editions, bundled_folder, bundled_root
from mupeg_eval.editions.edition import Edition, find_edition
from mupeg_eval.editions.official import is_simulated
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.leaderboard.entries import Entry, entry_folders, read_entry
from mupeg_eval.leaderboard.standings import TUNING_PREFIX, Board, rank_entries, score_board
from mupeg_eval.scoring.controls import best_control
from mupeg_eval.scoring.stored_scores import Result, StoredScores, stored_scores, write_scores
from mupeg_eval.scoring.target import Target
from mupeg_eval.submissions.method import TIERS

_HEADLINE = "open-v1"  # the edition that anyone can enter comes first
_SAMPLE_ENDING = "-mini"  # of an edition that is only for trying things


def score_boards(
    root: Path, edition: str | None = None, split: str | None = None, fresh: bool = True
) -> list[Board]:
    """The boards under `root`, for one edition and split or for all. `fresh` scores every entry."""
    boards = [
        board
        for (name, split_name), entries in _entries_by_split(root, edition, split).items()
        for board in _split_boards(Edition.bundled(name, root), split_name, entries, fresh)
    ]
    return sorted(boards, key=_board_order)


def _entries_by_split(
    root: Path, edition: str | None, split: str | None, only_baselines: bool = False
) -> dict[tuple[str, str], list[Entry]]:
    editions = bundled_editions(root)
    if edition is not None:
        name = edition if edition in editions else find_edition(edition).name
        editions = [bundled_folder(name, root).name]
    if split is not None and not any((root / name / "truth" / split).is_dir() for name in editions):
        raise InputError(f"there is no split {quoted(split)} to rank. Try {DEFAULT_SPLIT}.")
    entries = defaultdict(list)
    for folder in entry_folders(root):
        entry_edition, _, kind, entry_split, _ = folder.relative_to(root).parts
        if edition is not None and entry_edition not in editions:
            continue
        if split in (None, entry_split) and (kind == "baselines" or not only_baselines):
            entries[entry_edition, entry_split].append(read_entry(root, folder))
    return entries


def _by_tier(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    tiers = {tier: [entry for entry in entries if entry.submitted.inputs == tier] for tier in TIERS}
    return {tier: of_tier for tier, of_tier in tiers.items() if of_tier}


def _split_boards(
    edition: Edition, split: str, entries: Sequence[Entry], fresh: bool
) -> Iterator[Board]:
    stored = None if fresh else stored_scores(bundled_root() / edition.name, split, edition.folder)
    target = cache(partial(Target.of, edition, split))  # the truth is read only if it is needed
    tiers = _by_tier(entries)
    results = dict(stored.results) if stored else {}
    # An outside entry may lead its board, so the baselines there must be paired with it.
    scored = {entry.submitted.inputs for entry in entries if not (stored and entry.baseline)}
    for tier in scored:
        results |= score_board(tiers[tier], target())

    baselines = [results[entry.name].report for entry in entries if entry.baseline]
    control, _ = best_control(edition, split, results[entries[0].name].report.digest, baselines)
    floor = stored.floor if stored else target().floor
    floor = replace(floor, best_control=control, shared_recording=edition.shares_recording)
    recipe = edition.manifest.recipe
    title = printable(str(recipe.get("about", {}).get("title", "")))
    for tier, of_tier in tiers.items():
        recognisers, trackers = rank_entries(of_tier, results, floor)
        yield Board(
            edition.name,
            split,
            tier,
            recognisers,
            trackers,
            floor,
            title,
            simulated=is_simulated(recipe),
            stored=tier not in scored,
        )


def _board_order(board: Board) -> tuple[bool | str | int, ...]:
    return (
        board.edition != _HEADLINE,
        board.edition.endswith(_SAMPLE_ENDING),
        board.floor.shared_recording,
        board.edition,
        board.split != DEFAULT_SPLIT,
        board.split.startswith(TUNING_PREFIX),
        board.split,
        TIERS.index(board.inputs),
    )


def score_baselines(root: Path, edition: str, keep: bool = False) -> dict[str, StoredScores]:
    """The edition's baselines by split. `keep` spares the splits whose stored scores still hold."""
    found = Edition.bundled(edition, root)
    by_split = {}
    for (_, split), entries in _entries_by_split(root, edition, None, only_baselines=True).items():
        kept = stored_scores(bundled_root() / edition, split, found.folder) if keep else None
        by_split[split] = kept or _score_split(entries, Target.of(found, split))
    return by_split


def _score_split(entries: Sequence[Entry], target: Target) -> StoredScores:
    """The results go tier by tier, best first."""
    in_order: dict[str, Result] = {}
    for of_tier in _by_tier(entries).values():
        results = score_board(of_tier, target)
        recognisers, trackers = rank_entries(of_tier, results, target.floor)
        for standing in (*recognisers, *trackers):
            in_order[standing.entry.name] = results[standing.entry.name]
    return StoredScores(target.floor, in_order)


def write_baseline_scores(root: Path, edition: str | None = None, keep: bool = False) -> None:
    """Regenerate the scores that reports quote, for one edition or all."""
    for name in [edition] if edition else bundled_editions(root):
        write_scores(bundled_folder(name, root), score_baselines(root, name, keep))
