import shutil
from pathlib import Path

import pytest

HOMES = sorted(Path(__file__).with_name("homes").iterdir())


@pytest.fixture(params=HOMES, ids=lambda folder: folder.name)
def released(request, tmp_path):
    """A copy, as the test's home, of a home that a released version wrote. All in it is fiction."""
    shutil.copytree(request.param / "home", tmp_path / "home")
    return request.param
