"""method.toml: what an entry says about itself."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from mupeg_eval import limits
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.tables.files import File
from mupeg_eval.tiers import TIER_NAMED

TIERS = tuple(TIER_NAMED)
UNDECLARED = "own tracker: not declared"  # stands in `training` until its user says
_FLAGS = ("outside_data", "baseline")
_JOINERS = dict.fromkeys([0x200C, 0x200D])  # invisible, but part of Persian words and of emoji
_LONGEST = {"name": 80, "training": 500, "link": 500}
_LONGEST_OTHERWISE = 100


@dataclass(frozen=True)
class Method:
    """The keys of method.toml. One that is not stated is None."""

    name: str | None = None
    inputs: str | None = None
    edition: str | None = None
    split: str | None = None
    digest: str | None = None
    footage: str | None = None
    training: str | None = None
    link: str | None = None
    outside_data: bool | None = None
    baseline: bool | None = None

    @property
    def uses_outside_data(self) -> bool:
        """Unless the entry says which, anything but 'none' or the edition's name is outside."""
        if self.outside_data is not None:
            return self.outside_data
        return (self.training or "").lower() not in ("none", self.edition)

    def to_toml(self) -> str:
        """The stated keys, as the text of a method.toml."""
        # Checked text is printable, and JSON writes that as TOML does.
        stated = {key: value for key, value in asdict(self).items() if value is not None}
        return "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in stated.items()
        )


KEYS = tuple(field.name for field in fields(Method))


def joined_training(*parts: str | None) -> str:
    """The training data of a method that is made of several parts."""
    items = (item.strip() for part in parts for item in (part or "").split(";"))
    datasets = dict.fromkeys(item for item in items if item.lower() not in ("", "none"))
    return "; ".join(datasets) or "none"


def check_tier(inputs: str, where: str) -> str:
    """The tier's name in lower case. `where` tells a refusal's reader where it was given."""
    if inputs.lower() not in TIERS:
        raise InputError(f"{where}: {quoted(inputs)} is not a tier. Use {', '.join(TIERS)}.")
    return inputs.lower()


def make_method(values: Mapping[str, object], where: str) -> Method:
    """Check the values of method.toml's keys. Other keys are passed over."""
    checked: dict[str, Any] = {}
    for key in KEYS:
        value = values.get(key)
        if key == "training" and isinstance(value, list):
            value = ", ".join(map(str, value)) or "none"
        if value is None:
            continue
        if key in _FLAGS:
            if not isinstance(value, bool):
                raise InputError(f"{where}: write {key} as true or false, without quotation marks.")
            checked[key] = value
            continue
        text = _checked_text(key, value, where)
        checked[key] = check_tier(text, f"{where}: inputs") if key == "inputs" else text or None
    return Method(**checked)


def _checked_text(key: str, value: object, where: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'{where}: {key} must be text. Write {key} = "...".')
    text = " ".join(value.split())
    longest = _LONGEST.get(key, _LONGEST_OTHERWISE)
    if len(text) > longest or not text.translate(_JOINERS).isprintable():
        raise InputError(
            f"{where}: {key} {quoted(text)} is too long or holds control characters. "
            f"Use at most {longest} printable characters."
        )
    return text


def read_method(file: File) -> tuple[Method, list[str]]:
    """The method, and the keys that mean nothing here."""
    try:
        values = tomllib.loads(file.read_text(limits.METHOD_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f'{file.name}: {error}. Write each line as key = "text".') from None
    values = {key.lower(): value for key, value in values.items()}
    return make_method(values, file.name), sorted(set(values) - set(KEYS))
