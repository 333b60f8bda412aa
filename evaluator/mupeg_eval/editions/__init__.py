"""Editions: those that ship in the package, and the manifests of built ones."""

from pathlib import Path

import mupeg_splits
from mupeg_eval.errors import InputError, quoted

DEFAULT_SPLIT = "pair"
STREET = "street"  # the split of real scenes
SCENES_SOURCE = "scenes"  # the recipe's source where there are real scenes, but no walks
SHARED_RECORDING = (
    "Gallery and probes share a recording, so people can be named without their gait."
)


def gallery_for(split: str) -> str:
    """The split that holds the gallery for a split's probes."""
    return "dev_gallery" if split.startswith("dev_") else "gallery"


def bundled_root() -> Path:
    """The installed folder of editions."""
    return Path(mupeg_splits.__file__).parent


def bundled_editions(root: Path | None = None) -> list[str]:
    """The editions' names. `root` stands in for the installed `mupeg_splits` folder."""
    folders = (root or bundled_root()).iterdir()
    return sorted(
        folder.name
        for folder in folders
        if (folder / "recipe.toml").is_file() or (folder / "truth").is_dir()
    )


def bundled_folder(name: str, root: Path | None = None) -> Path:
    """Find the folder of an edition that ships with the package.

    It holds the edition's `recipe.toml`, its `truth/SPLIT` folders and its `leaderboard`.

    Args:
        name: The edition's name, such as `"open-v1"`.
        root: A clone's `splits/mupeg_splits` folder, to use in place of the installed one.

    Returns:
        The folder's path.

    Raises:
        InputError: No bundled edition has this name.

    Example:
        >>> from mupeg_eval.editions import bundled_folder
        >>> (bundled_folder("open-mini") / "truth" / "pair" / "people.csv").is_file()
        True
    """
    names = bundled_editions(root)
    if name not in names:
        raise InputError(
            f"there is no edition called {quoted(name)}. "
            f"Choose from {', '.join(names)}, or give a built edition's folder."
        )
    return (root or bundled_root()) / name
