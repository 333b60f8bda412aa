import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("splits", "evaluator", "mupeg_bench", "builders", "baselines")


def test_the_wheel_holds_every_file_of_the_five_packages_and_no_other(tmp_path):
    expected = set()
    for folder in FOLDERS:
        copy = shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
        base = tmp_path if folder == "mupeg_bench" else copy
        expected |= {it.relative_to(base).as_posix() for it in copy.rglob("*") if it.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    script = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert {it for it in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in it} == expected
