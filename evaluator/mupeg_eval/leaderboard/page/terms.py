"""The page's explanations, which `terms.toml` holds."""

import tomllib
from pathlib import Path

from mupeg_eval.leaderboard.standings import TUNING_PREFIX

_TERMS = tomllib.loads(Path(__file__).with_name("terms.toml").read_text("utf-8"))

COLUMNS: dict[str, list[str]] = _TERMS["columns"]
MARKS: dict[str, str] = _TERMS["marks"]


def describe_split(name: str) -> str:
    """What its scenes show. Empty for a split that is not one of the usual ones."""
    text = str(_TERMS["splits"].get(name.removeprefix(TUNING_PREFIX), ""))
    return (
        f"{text} It is for tuning, not for reporting." if name.startswith(TUNING_PREFIX) else text
    )


def describe_baseline(name: str) -> str:
    """How it works. Empty for a baseline that has no description."""
    families = [family for family in _TERMS["baselines"] if f"{name}-".startswith(f"{family}-")]
    return str(_TERMS["baselines"][max(families, key=len)]) if families else ""
