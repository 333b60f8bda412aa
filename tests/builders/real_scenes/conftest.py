import pytest

from tests.builders.real_scenes.sequences import built, write_sequences
from tests.factories import write_table

NAMED = ["yard,7,ann", "yard,3,ANN", "hall,2,bo"]


@pytest.fixture
def sequences(tmp_path):
    write_sequences(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def gallery_walks(shared_lab, tmp_path_factory):
    """A table of walks with nothing but the gallery."""
    rows = [
        row | {name: shared_lab.folder / row[name] for name in ("video", "masks")}
        for row in shared_lab.rows
        if row["role"] == "gallery"
    ]
    return write_table(tmp_path_factory.mktemp("gallery") / "walks.csv", rows)


@pytest.fixture(scope="session")
def street(gallery_walks, tmp_path_factory):
    """Both sequences with a gallery, built beside them. Tests only read it."""
    folder = tmp_path_factory.mktemp("street")
    write_sequences(folder)
    return built(folder, NAMED, walks=gallery_walks, seed=2**70)
