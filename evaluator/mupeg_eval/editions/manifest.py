"""`manifest.json`: what an edition holds. A folder is an edition only once it has one."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mupeg_eval.digests import digest_of, file_digest
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import write_json

FIRST_FORMAT = 1
MANIFEST_FORMAT = 2  # the newest; it adds the keys `_ADDED_KEYS` to a split
MANIFEST = "manifest.json"
SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")  # of editions, splits and scenes
_ADDED_KEYS = ("is_open", "inputs", "real_scenes", "masks_by")


@dataclass(frozen=True)
class StoredFile:
    """A shard or a table of the truth, with what is needed to verify it."""

    path: str  # from the edition's folder, with forward slashes
    size: int
    sha256: str
    scenes: list[str] = field(default_factory=list)

    @classmethod
    def describe(cls, folder: Path, path: str, scenes: list[str] | None = None) -> "StoredFile":
        """Measure the file at `path` within `folder`."""
        return cls(path, (folder / path).stat().st_size, file_digest(folder / path), scenes or [])

    def fault(self, folder: Path, checksum: bool) -> str | None:
        """What is wrong with the copy in `folder`, if anything."""
        path = folder / self.path
        if not path.is_file():
            return f"{path} is missing."
        if (size := path.stat().st_size) != self.size:
            how = "cut off" if size < self.size else "too long"
            return f"{path} is {how}: it has {size:,} bytes, not {self.size:,}."
        if checksum and file_digest(path) != self.sha256:
            return f"{path} is damaged: its SHA-256 is not the manifest's."
        return None


@dataclass(frozen=True)
class StoredSplit:
    """A split's files and digests."""

    role: str  # train, gallery or probe
    tuning: bool
    frames: int
    digest: str  # empty where a contest withholds it
    boxes_digest: str | None
    masks_digest: str | None
    source_digest: str | None
    shards: list[StoredFile]
    truth: list[StoredFile]  # empty where a contest withholds it
    is_open: bool = False  # it has strangers, so methods are not told how many people a scene has
    inputs: str | None = None  # the one tier that a contest's shards hold
    real_scenes: bool = False  # they were filmed with everyone in them, and are not composited
    masks_by: str | None = None  # the model that labelled real scenes' masks, if they have any

    @property
    def added_keys(self) -> dict[str, object]:
        """Those keys of format 2 that say anything. A reader of format 1 would misread these."""
        return {key: value for key in _ADDED_KEYS if (value := getattr(self, key))}

    def as_entry(self) -> dict[str, object]:
        """The split as the manifest has it."""
        first = {key: value for key, value in asdict(self).items() if key not in _ADDED_KEYS}
        return first | self.added_keys

    @property
    def files(self) -> list[StoredFile]:
        return [*self.shards, *self.truth]

    @property
    def scene_count(self) -> int:
        return sum(len(shard.scenes) for shard in self.shards)

    def faults(self, folder: Path, checksum: bool) -> list[str]:
        """What is wrong with the split's files in `folder`."""
        return [fault for file in self.files if (fault := file.fault(folder, checksum))]

    @classmethod
    def parse(cls, name: str, entry: dict[str, Any]) -> "StoredSplit":
        files = {kind: [StoredFile(**file) for file in entry[kind]] for kind in ("shards", "truth")}
        split = cls(**{**entry, **files})
        # Manifests are downloaded, so one may name only the few paths that a split can have.
        for text in [name, *(scene for shard in split.shards for scene in shard.scenes)]:
            if not SAFE_NAME.fullmatch(text):
                raise ValueError(f"{text!r} is not a name that a split or scene may have")
        has_flags = isinstance(split.is_open, bool) and isinstance(split.real_scenes, bool)
        has_names = all(
            SAFE_NAME.fullmatch(text or name) for text in (split.inputs, split.masks_by)
        )
        if not (has_flags and has_names):
            raise ValueError(f"{name} has a wrong value for one of {', '.join(_ADDED_KEYS)}")
        allowed = rf"shards/{name}-\d+\.h5|truth/{name}/[a-z]+\.csv(\.gz)?"
        for file in split.files:
            if not re.fullmatch(allowed, file.path):
                raise ValueError(f"{file.path!r} is outside the edition's folders for {name}")
            if not isinstance(file.size, int) or not re.fullmatch("[0-9a-f]{64}", file.sha256):
                raise ValueError(f"{file.path} lacks its size or SHA-256")
        return split


@dataclass(frozen=True)
class Manifest:
    """An edition's name, recipe and seed, and the splits that are stored."""

    edition: str
    recipe: dict[str, Any]
    seed: int | None  # None where a contest withholds it
    splits: dict[str, StoredSplit] = field(default_factory=dict)

    @property
    def identity(self) -> str:
        """A digest that is equal for all builds of one edition."""
        # What `about` says of an edition may be reworded without making it another edition.
        recipe = {key: value for key, value in self.recipe.items() if key != "about"}
        return digest_of(self.edition, recipe, self.seed)

    def write(self, folder: Path) -> None:
        """Store the manifest in the edition's folder, in the oldest format that can hold it."""
        is_newer = any(split.added_keys for split in self.splits.values())
        fields = {
            "format": MANIFEST_FORMAT if is_newer else FIRST_FORMAT,
            "edition": self.edition,
            "recipe": self.recipe,
            "seed": self.seed,
            "splits": {name: split.as_entry() for name, split in self.splits.items()},
        }
        write_json(folder / MANIFEST, fields)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest of the edition in `folder`."""
        return cls.parse((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))

    @classmethod
    def parse(cls, content: bytes, origin: str) -> "Manifest":
        try:
            fields = json.loads(content)
            if fields["format"] > MANIFEST_FORMAT:
                raise InputError(
                    f"{origin} has format {fields['format']}, but this version of mupeg-bench "
                    f"reads up to format {MANIFEST_FORMAT}. Upgrade mupeg-bench."
                )
            if not SAFE_NAME.fullmatch(fields["edition"]):
                raise ValueError(f"{fields['edition']!r} is not a name that an edition may have")
            splits = {
                name: StoredSplit.parse(name, entry) for name, entry in fields["splits"].items()
            }
            return cls(fields["edition"], dict(fields["recipe"]), fields["seed"], splits)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{origin} is not a valid manifest: {cause}. Build or fetch the edition again, "
                "into an empty folder."
            ) from error
