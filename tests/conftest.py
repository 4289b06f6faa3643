from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout; tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session", autouse=True)
def dictionary_cache(tmp_path_factory):
    """Keep compiled dictionaries out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAS_ANNOTATORS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
