import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dormouse.memory import MemoryStore, Message, message_id, sessions
from dormouse.state import State

MARKUP = st.lists(
    st.sampled_from([*"\n\r>*<-^ \\%#`\u2028\x85\x1b", "-->", "**", "<!--"]) | st.text(max_size=4)
).map("".join)


def test_an_entry_reads_well(memory, say):
    message = say("dentist tomorrow\n\nat nine")
    assert memory.tree.read("episodic/2026-03-02.md") == (
        "# 2026-03-02\n\n"
        "**09:00 Ines** <!-- time=2026-03-02T09:00:00+01:00 origin=owner conversation=chat -->"
        f" ^{message.id}\n> dentist tomorrow\n>\n> at nine\n\n"
    )


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=MARKUP, speaker=MARKUP, conversation=MARKUP)
def test_any_message_reads_back_the_same(memory, say, text, speaker, conversation):
    message = say(text, speaker=speaker, conversation=conversation)
    day = memory.journal.day(message.day)
    assert day.entries[-1].message == message
    assert not day.loose


def test_a_message_cannot_forge_an_entry(memory, say):
    real = say("hello")
    forgery = memory.tree.read(real.path).replace(real.id, message_id())
    say(forgery, origin="forwarded")
    assert [m.origin for m in memory.journal.messages()] == ["owner", "forwarded"]


def test_a_message_is_not_added_again_in_another_zone(memory):
    time = datetime(2026, 3, 2, 23, 50, tzinfo=UTC)
    message = Message(message_id("x"), "chat", time, "Ines", "owner", "late")
    moved = replace(message, time=time.astimezone(timezone(timedelta(hours=9))))
    assert memory.journal.add([message]) == [message]
    assert memory.journal.add([moved]) == []


def test_an_edit_keeps_the_original_and_is_dreamt_anew(memory, say, clock):
    message = say("flight at six")
    memory.apply([], "dream", clock(), dreamt=[message])
    clock.advance(days=3)
    revised = memory.journal.revise(message, "flight at seven", clock())
    assert memory.journal.get(message.id) == revised
    assert "flight at six" in memory.tree.read(message.path)
    assert memory.journal.undreamt() == [revised]


def test_a_session_ends_after_thirty_idle_minutes_in_its_own_conversation(say, clock):
    first = say("one")
    clock.advance(minutes=30)
    second, elsewhere = say("two"), say("aside", conversation="family")
    clock.advance(minutes=31)
    third, fresh = say("three"), say("four", opens_session=True)
    found = sessions([first, second, elsewhere, third, fresh])
    assert found == [[first, second], [elsewhere], [third], [fresh]]


def test_an_older_message_that_arrives_late_is_still_undreamt(memory, say, clock):
    memory.apply([], "dream", clock(), dreamt=[say("today")])
    clock.advance(days=-400)
    old = say("long ago")
    assert memory.journal.undreamt() == [old]


def test_a_copy_of_the_folder_is_not_dreamt_over_again(memory, say, clock, tmp_path):
    memory.apply([], "dream", clock(), dreamt=[say("one"), say("two")])
    waiting = say("three")
    shutil.copytree(memory.tree.root, tmp_path / "copy", copy_function=shutil.copyfile)
    copy = MemoryStore(tmp_path / "copy", State(tmp_path / "data" / "state.sqlite"))
    assert copy.journal.undreamt() == [waiting]


def test_a_day_that_an_editor_saved_with_crlf_and_a_remark_reads_on(memory, say, write):
    first = say("one\ntwo")
    edited = memory.tree.read(first.path).replace("\n", "\r\n") + "Call the roofer"
    write(first.path, edited.encode("utf-16"))
    second = say("three")
    day = memory.journal.day(date(2026, 3, 2))
    assert day.messages == [first, second]
    assert [line for _, line in day.loose] == ["Call the roofer"]
