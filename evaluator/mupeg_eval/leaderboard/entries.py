"""Entries on disk: EDITION/leaderboard/(baselines|entries)/SPLIT/NAME/."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from mupeg_eval.editions import bundled_editions, bundled_folder, bundled_root
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.submissions.method import TIERS, Method
from mupeg_eval.submissions.ranking import RANKING_FILE
from mupeg_eval.submissions.reading import SubmissionFiles, open_submission

ENTRY_FILES = ("method.toml", "predictions.csv.gz", "tracks.csv.gz", RANKING_FILE)
_LONGEST_FOLDER = 40
_ENTRY_DEPTH = 4  # of an entry's file: (baselines|entries)/SPLIT/NAME/FILE
_WINDOWS_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"
_NEEDED = {
    "name": "the method's name",
    "inputs": ", ".join(TIERS),
    "edition": "the edition's name",
    "split": "such as pair",
    "digest": "as in `mupeg evaluate --json`",
    "training": "the data trained on, or none",
    "link": "to the paper or the code",
}


@dataclass(frozen=True)
class Entry:
    """Being a baseline follows from the folder, never from what method.toml claims."""

    folder: Path
    submitted: SubmissionFiles
    name: str
    edition: str
    split: str
    baseline: bool


def find_root(root: Path | None) -> Path:
    """The folder of editions: the one given, that of the clone we stand in, or the package."""
    if root is None:
        in_clone = Path("splits", "mupeg_splits")
        return in_clone if in_clone.is_dir() else bundled_root()
    for folder in (root / "splits" / "mupeg_splits", root):
        if folder.is_dir() and bundled_editions(folder):
            return folder
    raise InputError(f"{printable(str(root))} holds no editions. Give a clone of the project.")


def folder_name(name: str) -> str:
    """Safe on every file system, and the same for names that differ only in case or spacing."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_LONGEST_FOLDER].strip("-")
    if plain == re.sub(r"[ _]", "-", name.lower()) and not re.fullmatch(_WINDOWS_DEVICES, plain):
        return plain
    return f"{plain or 'entry'}-{hashlib.sha256(name.lower().encode()).hexdigest()[:8]}"


def entry_folder(root: Path, method: Method, baseline: bool) -> Path:
    """Where the method's entry belongs."""
    kind = "baselines" if baseline else "entries"
    board = bundled_folder(str(method.edition), root) / "leaderboard"
    return board / kind / str(method.split) / folder_name(str(method.name))


def check_complete(submitted: SubmissionFiles, baseline: bool) -> None:
    """A baseline needs no link, since its code is in the project."""
    missing = [
        f"{key} ({what})"
        for key, what in _NEEDED.items()
        if not getattr(submitted.method, key) and not (baseline and key == "link")
    ]
    if missing:
        raise InputError(
            f"{submitted.name}: the leaderboard needs a method.toml that also states "
            f'{"; ".join(missing)}. Add each as key = "text".'
        )


def check_not_a_baseline_name(root: Path, submitted: SubmissionFiles) -> None:
    """Refuse an outside entry that could pass for a bundled baseline."""
    name = str(submitted.method.name)
    if any(root.glob(f"*/leaderboard/baselines/*/{folder_name(name)}")) or re.search(
        r"\(\s*baseline\s*\)", name, re.IGNORECASE
    ):
        raise InputError(
            f"{submitted.name}: the name {quoted(name)} belongs to the bundled baselines. "
            "Choose another in method.toml."
        )


def entry_folders(root: Path) -> list[Path]:
    """Anything that is not in an entry's place is refused, not passed over."""
    folders = set()
    for path in root.glob("*/leaderboard/**/*"):
        parts = path.relative_to(root).parts[2:]
        if path.name.startswith(".") or parts == ("baseline-scores.json",):
            continue
        if path.is_file():
            in_place = len(parts) == _ENTRY_DEPTH and path.name in ENTRY_FILES
        else:
            in_place = len(parts) < _ENTRY_DEPTH
        if path.is_symlink() or parts[0] not in ("baselines", "entries") or not in_place:
            raise InputError(
                f"{printable(str(path))} does not belong in the leaderboard, where an entry is "
                f"only {', '.join(ENTRY_FILES)}. Remove it, and add entries with `mupeg submit`."
            )
        if len(parts) == _ENTRY_DEPTH:
            folders.add(path.parent)
    return sorted(folders)


def read_entry(root: Path, folder: Path) -> Entry:
    """Open an entry, and check that its method.toml is complete and goes with its folder."""
    submitted = open_submission(folder)
    baseline = folder.parents[1].name == "baselines"
    check_complete(submitted, baseline)
    method = submitted.method
    if submitted.unknown_keys:
        raise InputError(
            f"{submitted.name}: method.toml has the unknown key "
            f"{quoted(submitted.unknown_keys[0])}. Remove it: an entry states no scores."
        )
    if folder != entry_folder(root, method, baseline) or bool(method.baseline) != baseline:
        raise InputError(
            f"{submitted.name}: the folder does not go with the name, edition, split and baseline "
            "in its method.toml. Remove it, and add the entry with `mupeg submit`."
        )
    if not baseline:
        check_not_a_baseline_name(root, submitted)
    return Entry(
        folder, submitted, str(method.name), str(method.edition), str(method.split), baseline
    )


def check_only_additions(root: Path, earlier_root: Path) -> None:
    """Refuse any change since `earlier_root` other than new outside entries."""
    now, before = _digests(root), _digests(earlier_root)
    taken = {path.parent for path in before}
    changed = sorted(
        printable(path.as_posix())
        for path in now.keys() | before.keys()
        if now.get(path) != before.get(path)
        and (path.parent in taken or path.parts[1:3] != ("leaderboard", "entries"))
    )
    if changed:
        raise InputError(
            "these are not new entries, but change an edition, an audit, a baseline or an "
            "existing entry, which a maintainer must approve:\n  " + "\n  ".join(changed)
        )


def _digests(root: Path) -> dict[Path, bytes]:
    digests = {}
    for path in root.rglob("*"):
        if path.is_symlink():
            raise InputError(f"{printable(str(path))} is a link. Commit the file itself.")
        if path.is_file() and path.parent != root / "__pycache__":
            digests[path.relative_to(root)] = hashlib.sha256(path.read_bytes()).digest()
    return digests
