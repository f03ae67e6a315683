from datetime import timedelta

import pytest

from dormouse.memory import Message, message_id


@pytest.fixture
def say(home, clock):
    """Journals a message, some days before the clock's present."""

    def said(text, days_ago=7, *, origin="owner", speaker=None, conversation="chat"):
        said.count += 1
        time = clock.now - timedelta(days=days_ago) + timedelta(seconds=20 * said.count)
        speaker = speaker or {"owner": "Maren", "assistant": "Dormouse"}.get(origin, "Ilse")
        message = Message(message_id(said.count), conversation, time, speaker, origin, text)
        home.memory.journal.add([message])
        return message

    said.count = 0
    return said


@pytest.fixture
def ask(home):
    def asked(text, **details):
        return home.recall.recall(text, home.now(), wait=True, **details)

    return asked


@pytest.fixture
def chatter(say):
    """Something else to find, so that finding the right thing is not a given."""
    for days_ago, text in enumerate(
        [
            "The gutters need clearing before it rains again.",
            "I tried the new noodle bar and it was far too salty.",
            "My nephew lost a tooth at the swimming pool.",
            "We watched a documentary about glaciers.",
            "I should return the ladder to the neighbours.",
            "The choir is singing Fauré this term.",
        ],
        start=20,
    ):
        say(text, days_ago)


@pytest.fixture
def without_embedder(open_home, tmp_path):
    return open_home(embedder=str(tmp_path))
