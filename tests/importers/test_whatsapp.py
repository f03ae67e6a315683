import pytest

from dormouse.errors import UnreadableError
from dormouse.transfer.importers.histories import history_in
from dormouse.transfer.importers.records import Reading, Said
from dormouse.transfer.importers.sources import open_source
from dormouse.transfer.imports import import_path

ANDROID = """\
13/03/2026, 18:04 - Messages and calls are end-to-end encrypted. Tap to learn more.
13/03/2026, 18:05 - Ines: picking up the keys tmrw
from the agent: not the landlord

[12/03/26, 09:00:00] Agent: pasted from another chat
13/03/2026, 18:05 - Ada Moss: <Media omitted>
13/03/2026, 18:06 - Ada Moss: IMG-20260313-WA0001.jpg (file attached)
the green door
13/03/2026, 18:06 - Ada Moss: lease.txt (file attached)
13/03/2026, 18:07 - Ada Moss: This message was deleted
13/03/2026, 18:08 - Ines: <sigh>
14/03/2026, 09:00 - Ines: ok
14/03/2026, 09:00 - Ines: ok
14/03/2026, 09:01 - Ines: see notes.pdf (page 3) <3 <This message was edited>
"""
IPHONE = (
    "[3/13/26, 6:04:00\u202fPM] Ada: \u200eMessages and calls are end-to-end encrypted.\r\n"
    "[3/13/26, 6:05:09\u202fPM] Ines: im vegan now\r\n"
    "\u200e[3/13/26, 6:06:00\u202fPM] Ada: \u200eimage omitted\r\n"
    "\u200e[3/13/26, 6:07:00\u202fPM] Ada: the menu \u200e<attached: 0001-PHOTO.jpg>\r\n"
    "[3/14/26, 12:01:00\u202fAM] Ada: \u200eLocation: https://maps.example/?q=51.0,3.7\r\n"
    "[3/14/26, 12:02:00\u202fAM] Ines: omw \u200e<This message was edited>\r\n"
)


def journal(home):
    return [(f"{m.time:%m-%d %H:%M}", m.origin, m.text) for m in home.memory.journal.messages()]


def times(save, *heads, day_first=None):
    text = "".join(f"{head} Ada: hello\n" for head in heads)
    with open_source(save("chat.txt", text)) as source:
        (file,) = source.entries
        records = history_in(file, alone=True).read(Reading(file, day_first))
        return [f"{r.time:%Y-%m-%d %H:%M}" if isinstance(r, Said) else r.reason for r in records]


def test_an_android_chat_keeps_only_what_people_wrote(home, save, zipped):
    name = "WhatsApp Chat with Ada Moss.txt"
    result = import_path(home, zipped({name: ANDROID, "lease.txt": "- I own this flat"}))
    assert journal(home) == [
        ("03-13 18:05", "owner", "picking up the keys tmrw\nfrom the agent: not the landlord"),
        ("03-13 18:05", "forwarded", "pasted from another chat"),
        ("03-13 18:06", "other", "the green door"),
        ("03-13 18:08", "owner", "<sigh>"),
        ("03-14 09:00", "owner", "ok"),
        ("03-14 09:00", "owner", "ok"),
        ("03-14 09:01", "owner", "see notes.pdf (page 3) <3"),
    ]
    assert (result.format, result.notes, result.warnings) == ("WhatsApp", 0, [])
    assert "I take Ines to be you" in result.remarks[0]
    later = ANDROID.partition("\n")[2] + "15/03/2026, 10:00 - Ines: moved in\n"
    assert import_path(home, save("renamed.txt", later), owner="Ines").messages == 1


def test_an_iphone_chat_is_read_from_its_zip(home, zipped):
    import_path(home, zipped({"_chat.txt": IPHONE, "0001-PHOTO.jpg": b"\xff\xd8"}))
    assert journal(home) == [
        ("03-13 18:05", "owner", "im vegan now"),
        ("03-13 18:07", "other", "the menu"),
        ("03-14 00:01", "other", "Location: https://maps.example/?q=51.0,3.7"),
        ("03-14 00:02", "owner", "omw"),
    ]


@pytest.mark.parametrize("line", ["Ben: hi", 'Ada Moss changed the name to "Flat: keys"'])
def test_in_a_group_nobody_is_taken_for_the_owner_unasked(home, save, line):
    group = f"{ANDROID}14/03/2026, 09:02 - {line}\n"
    result = import_path(home, save("WhatsApp Chat with Ada Moss.txt", group))
    assert "--owner NAME" in result.warnings[0]
    assert {origin for _, origin, _ in journal(home)} == {"other", "forwarded"}


def test_notes_beside_a_chat_are_still_notes(home, save):
    save("bees.md", "- The hives face south\n")
    result = import_path(home, save("WhatsApp Chat with Ada Moss.txt", ANDROID).parent)
    assert (result.messages, result.notes) == (7, 1)


@pytest.mark.parametrize(
    "head",
    [
        "14/03/2026, 18:05 -",
        "3/14/26, 6:05 PM -",
        "14.03.26, 18:05 -",
        "14-03-2026 18:05 -",
        "14/03/26 18.05 -",
        "14/3/2026, 6:05\u00a0p.\u00a0m. -",
        "2026-03-14, 6:05 p.m. -",
        "2026/3/14 下午6:05 -",
        "2026. 3. 14. 오후 6:05 -",
        "14.03.26 г., 18:05 -",
        "١٤\u200f/٣\u200f/٢٠٢٦، ٦:٠٥ م -",
        "[14.3.2026 klo 18.05.09]",
        "[14/03/2026 à 18:05:09]",
        "3/14/26, 6:05:09 PM:",
    ],
)
def test_each_locale_gives_the_same_time(save, head):
    assert times(save, head) == ["2026-03-14 18:05"]


def test_the_order_of_dates_follows_from_the_whole_chat(save):
    assert times(save, "3/11/26, 9:00 -", "4/2/26, 9:00 -")[0] == "2026-03-11 09:00"
    assert times(save, "11/3/26, 9:00 -", "2/4/26, 9:00 -")[0] == "2026-03-11 09:00"
    assert times(save, "26/3/14, 9:00 -", "26/3/15, 9:00 -")[0] == "2026-03-14 09:00"
    assert times(save, "14/3/26, 9:00 -", "15/3/26, 9:00 -")[0] == "2026-03-14 09:00"


def test_what_could_be_read_two_ways_is_not_guessed(save):
    with pytest.raises(UnreadableError, match="--day-first or --month-first"):
        times(save, "3/4/26, 9:00 -", "3/5/26, 9:00 -")
    assert times(save, "3/4/26, 9:00 -", day_first=False) == ["2026-03-04 09:00"]
    assert "24-hour clock" in times(save, "14/3/26, 6:05 jioni -")[0]


def chat(*lines):
    return "".join(f"14/03/2026, 09:{n:02} - {line}\n" for n, line in enumerate(lines))


@pytest.mark.parametrize("name", ['Lou "Boiler"', "Lou „Heizung“", 'Lou 6" pipe', "«Lou»"])
def test_a_contacts_name_may_hold_quotation_marks(home, save, name):
    text = chat(f"{name}: tuesday: ten?", "Ines: fine")
    import_path(home, save(f"WhatsApp Chat with {name.replace(chr(34), '_')}.txt", text))
    assert [(m.speaker, m.origin, m.text) for m in home.memory.journal.messages()] == [
        (name, "other", "tuesday: ten?"),
        ("Ines", "owner", "fine"),
    ]


def test_angle_brackets_that_were_typed_stay(home, save):
    typed = ["<your name here>", "sign it <first and last name>", "Ada <ada@mail.example>"]
    import_path(home, save("chat.txt", chat(*(f"Ines: {text}" for text in typed))))
    assert [text for _, _, text in journal(home)] == typed


def test_a_title_above_the_chat_is_named_and_the_chat_is_read(home, save):
    result = import_path(home, save("chat.txt", f"Flat hunt\nsaved in March\n\n{ANDROID}"))
    assert (result.format, result.messages) == ("WhatsApp", 7)
    assert result.skipped[0].places == ("line 1",)


@pytest.mark.slow
def test_a_note_that_quotes_a_message_stays_a_note(home, save):
    note = save("keys.txt", f"Ada wrote this:\n{chat('Ada: the green door')}So try that one.\n")
    assert import_path(home, note).format == "a document"


def test_a_renamed_contacts_messages_are_imported_once(home, save):
    lines = ["{}: ok", "Ines: tuesday?", "{}: yes", "{}: at ten", "{}: done"]
    for name, count, new in [("+44 7700 900123", 3, 3), ("Lou", 4, 1), ("Lou Boiler", 5, 1)]:
        text = chat(*(line.format(name) for line in lines[:count]))
        assert import_path(home, save("chat.txt", text)).messages == new


def test_both_exports_of_a_renamed_contact_in_one_folder_are_one_chat(home, save):
    save("a.txt", chat("Lou: ok", "Ines: tuesday?"))
    folder = save("b.txt", chat("Lou Boiler: ok", "Ines: tuesday?", "Lou Boiler: yes")).parent
    assert import_path(home, folder).messages == 3


def test_two_people_who_send_the_same_greeting_stay_two(home, save):
    import_path(home, save("a.txt", chat("Ada: Happy birthday!", "Ines: thanks Ada")))
    other = save("b.txt", chat("Ben: Happy birthday!", "Ines: thanks Ben"))
    assert import_path(home, other).messages == 2


def test_a_long_text_may_be_a_forward_so_it_is_not_the_owners_word(home, save):
    letter = "I am a nurse and I have worked on this ward for twenty years, so pass this on. " * 4
    text = chat(f"Ines: {letter}", f"Ada: {letter}", "Ines: no idea if thats true")
    result = import_path(home, save("chat.txt", text), owner="Ines")
    assert [origin for _, origin, _ in journal(home)] == ["forwarded", "other", "owner"]
    assert "wait for your review" in result.remarks[0]
