import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """No test reads or writes the user's own editions and caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MUPEG_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("MUPEG_TEST_DATA"):
        pytest.skip("needs the real recordings: set MUPEG_TEST_DATA to their folder")
    return Path(os.environ["MUPEG_TEST_DATA"]).absolute()
