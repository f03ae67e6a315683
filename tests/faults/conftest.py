import json

import pytest

SAID = [
    "I work at Alder Press",
    "My cousin Anouk lives in Ghent",
    "I am allergic to kiwi",
    "I started a new job at Birchline",
]


@pytest.fixture
def chat(tmp_path):
    """A history to import: four facts on four days."""
    lines = (
        {"time": f"2026-01-0{day}T10:00+01:00", "speaker": "Ines", "role": "owner", "text": text}
        for day, text in enumerate(SAID, 1)
    )
    file = tmp_path / "chat.jsonl"
    file.write_text("\n".join(map(json.dumps, lines)))
    return file


@pytest.fixture
def hosted(provider, monkeypatch):
    for name, value in {**provider.environment(), "DORMOUSE_DREAM_MODEL": "none"}.items():
        monkeypatch.setenv(name, value)
    return provider
