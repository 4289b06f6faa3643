import shutil
import tempfile
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture
def notes(tmp_path):
    """A folder with a.xmi, b.xmi and c.xmi."""
    folder = tmp_path / "in"
    folder.mkdir()
    for name, source in zip("abc", sorted(EXAMPLES.glob("clamp/*.xmi")), strict=True):
        shutil.copyfile(source, folder / f"{name}.xmi")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def open_folder():
    """A folder that everybody may enter, which pytest's own are not."""
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
