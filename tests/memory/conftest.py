import pytest

from dormouse.memory import Evidence, Message, changes, message_id


@pytest.fixture
def say(memory, clock):
    """Journals a message at the clock's time."""

    def said(text, origin="owner", speaker="Ines", conversation="chat", **more):
        message = Message(message_id(), conversation, clock(), speaker, origin, text, **more)
        memory.journal.add([message])
        return message

    return said


@pytest.fixture
def adding(say):
    """A change that adds a fact, resting on a message of the same words."""
    return lambda place, text, **more: changes.add(place, text, [Evidence.of(say(text))], **more)


@pytest.fixture
def apply(memory, clock):
    def applied(*plan, author="dream"):
        outcome = memory.apply(plan, author, clock())
        assert not outcome.refused
        return plan[0]

    return applied
