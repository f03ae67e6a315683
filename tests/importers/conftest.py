import json
import zipfile

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes a file outside the home: bytes and text as they are, anything else as JSON."""

    def saved(name, content):
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return saved


@pytest.fixture
def zipped(tmp_path):
    def packed(members, name="export.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in members.items():
                text = content if isinstance(content, str | bytes) else json.dumps(content)
                archive.writestr(member, text)
        return tmp_path / name

    return packed


@pytest.fixture
def folder(save, tmp_path):
    def made(files):
        for name, content in files.items():
            save(name, content)
        return tmp_path / "source"

    return made
