import json

import pytest

from labels.restore import HERE, written_in


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "written.jsonl"
    path.write_text("".join(json.dumps(label) + "\n" for label in written_in([HERE / "written" / "rare.txt"])))
    return path
