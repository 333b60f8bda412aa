"""Each edition's recipe, pairing tables, truth, digests and leaderboard entries."""

from pathlib import Path

ROOT = Path(__file__).parent
