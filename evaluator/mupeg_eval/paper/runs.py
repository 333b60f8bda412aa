"""Finds where each run belongs, adds the chosen baselines, and scores them all."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mupeg_eval.editions.edition import Edition, find_edition
from mupeg_eval.editions.official import is_simulated
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.scoring.baseline_scores import baseline_folders, missing_baseline, names_baseline
from mupeg_eval.scoring.evaluation import find_target
from mupeg_eval.scoring.gaps import ScoredRun, score_run
from mupeg_eval.scoring.target import Target
from mupeg_eval.submissions.method import Method
from mupeg_eval.submissions.reading import SubmissionFiles, open_submission
from mupeg_eval.tables.files import PathLike

ALL_BASELINES = "all"


@dataclass(frozen=True)
class MethodKey:
    """Runs with one key are one method on different splits, and share a row."""

    name: str
    tier: str
    baseline: bool = False


@dataclass(frozen=True, eq=False)
class SplitRuns:
    """One split of one edition, and the runs that were scored on it."""

    target: Target
    edition: str
    split: str | None
    runs: dict[MethodKey, ScoredRun] = field(default_factory=dict)

    @property
    def simulated(self) -> bool:
        """Whether the people are known to be simulated."""
        origin = self.target.origin
        return origin is not None and is_simulated(origin[0].manifest.recipe)

    @property
    def name(self) -> str:
        """The edition and the split, such as `open-v1 pair`."""
        return " ".join(filter(None, [self.edition, self.split]))


@dataclass(frozen=True)
class Selection:
    """The editions and splits that were asked for. Where none was, the runs decide."""

    editions: Sequence[PathLike] = ()
    splits: Sequence[str] = ()
    truth: PathLike | None = None


@dataclass(frozen=True)
class Collection:
    """Every split that has a run, the methods in the order of their rows, and notes."""

    splits: list[SplitRuns]
    methods: list[MethodKey]
    notes: list[str]


_Placed = tuple[SubmissionFiles, SplitRuns]


def collect_runs(
    runs: Sequence[PathLike], baselines: Sequence[str], selection: Selection, inputs: str | None
) -> Collection:
    """Score the runs and baselines. A run that is no file may be a baseline's name."""
    baselines = [*baselines, *(str(run) for run in runs if names_baseline(run))]
    paths = {Path(run).resolve(): run for run in runs if not names_baseline(run)}
    if not paths and not baselines:
        raise InputError("there is nothing to put in a table. Give runs, or --baseline.")
    submitted = [open_submission(path, inputs=inputs) for path in paths.values()]
    splits, placed = _place(submitted, selection)
    kept = {files.name for files, _ in placed}
    notes = [
        f"{files.name} is left out, since it is not on a chosen edition and split."
        for files in submitted
        if files.name not in kept
    ]
    if submitted and not placed:
        raise InputError(f"{notes[0]} So are all the runs. Leave out --edition and --split.")

    keyed = [*_baseline_runs(baselines, splits), *zip(_keys_of(placed), placed, strict=True)]
    for key, (files, split) in keyed:
        split.runs[key] = scored = score_run(files, split.target)
        if not key.baseline:
            remarks = (*scored.report.notes, *scored.report.cautions)
            notes += [f"{files.name}: {remark}" for remark in remarks]
    notes += [f"Nothing was run on {split.name}." for split in splits if not split.runs]
    methods = list(dict.fromkeys(key for key, _ in keyed))
    return Collection([split for split in splits if split.runs], methods, notes)


def _place(
    submitted: Sequence[SubmissionFiles], selection: Selection
) -> tuple[list[SplitRuns], list[_Placed]]:
    """The table's splits in order, and each run that is on one of them."""
    if selection.truth is not None:
        if selection.editions or selection.splits:
            raise InputError("--truth is one split already. Leave out --edition and --split.")
        method = submitted[0].method if submitted else Method()
        only = _truth_split(method, selection.truth)
        return [only], [(files, only) for files in submitted]

    editions = _editions_by_name(selection.editions)
    homes = [_home_of(files, editions, selection.splits) for files in submitted]
    if not editions:
        editions = {name: find_edition(name) for name, _ in homes}
    if not editions:
        raise InputError("there is nothing to score the baselines on. Give --edition.")
    splits = {}
    for name, edition in editions.items():
        own = [split for home, split in homes if home == name]
        usual = own or [split for _, split in homes] or [edition.default_split]
        for split in dict.fromkeys(selection.splits or usual):
            if split in own or (edition.folder / "truth" / split).is_dir():
                splits[name, split] = SplitRuns(Target.of(edition, split), edition.name, split)
    if unknown := set(selection.splits) - {split for _, split in splits}:
        raise InputError(f"there is no split {quoted(min(unknown))} in {', '.join(editions)}.")
    placed = zip(submitted, homes, strict=True)
    return list(splits.values()), [(files, splits[at]) for files, at in placed if at in splits]


def _truth_split(method: Method, truth: PathLike) -> SplitRuns:
    target = find_target(method, None, None, truth)
    if target.origin is not None:
        edition, split = target.origin
        return SplitRuns(target, edition.name, split)
    return SplitRuns(target, target.edition or printable(Path(truth).resolve().name), target.split)


def _editions_by_name(given: Iterable[PathLike]) -> dict[str, Edition]:
    editions: dict[str, Edition] = {}
    for edition in map(find_edition, given):
        if editions.setdefault(edition.name, edition).folder.resolve() != edition.folder.resolve():
            raise InputError(f"two of the editions are called {edition.name}. Give only one.")
    return editions


def _home_of(
    files: SubmissionFiles, editions: Mapping[str, Edition], splits: Sequence[str]
) -> tuple[str, str]:
    """The edition and split that a run states, or else the only ones that were chosen."""
    method = files.method
    if method.edition is None and len(editions) != 1:
        raise InputError(
            f"{files.name} does not say which edition it is for. State that in its method.toml, "
            "or give one --edition."
        )
    name = method.edition or next(iter(editions))
    if method.split or len(splits) == 1:
        return name, method.split or splits[0]
    return name, (editions.get(name) or find_edition(name)).default_split


def _keys_of(placed: Sequence[_Placed]) -> list[MethodKey]:
    """Runs share a row by their name, unless two of that name are on one split."""
    keys = [MethodKey(files.method.name or files.name, files.inputs) for files, _ in placed]
    on_split = Counter(zip(keys, (split for _, split in placed), strict=True))
    ambiguous = {key for (key, _), runs in on_split.items() if runs > 1}
    return [
        replace(key, name=f"{key.name} ({files.name})") if key in ambiguous else key
        for key, (files, _) in zip(keys, placed, strict=True)
    ]


def _baseline_runs(
    names: Sequence[str], splits: Sequence[SplitRuns]
) -> list[tuple[MethodKey, _Placed]]:
    """Each baseline on every split where it has an entry. It must have at least one."""
    folders = {split: baseline_folders(split.target.origin) for split in splits}
    bundled = sorted({name for entries in folders.values() for name in entries})
    chosen: list[str] = []
    for name in map(str.lower, names):
        if not bundled or name not in (*bundled, ALL_BASELINES):
            raise missing_baseline(name, ", ".join(split.name for split in splits), bundled)
        chosen += bundled if name == ALL_BASELINES else [name]
    placed = [
        (open_submission(entries[name]), split)
        for name in dict.fromkeys(chosen)
        for split, entries in folders.items()
        if name in entries
    ]
    return [
        (MethodKey(str(files.method.name), files.inputs, baseline=True), (files, split))
        for files, split in placed
    ]
