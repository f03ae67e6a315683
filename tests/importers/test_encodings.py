import pytest

from dormouse.lang.encoding import decode, encoding_of
from dormouse.transfer.imports import import_path

pytestmark = pytest.mark.slow


def notes(home):
    return {note.path: note.text for note in home.memory.notes.all()}


@pytest.mark.parametrize(
    ("encoding", "named", "text"),
    [
        ("cp1250", "cp1250", "Babcia mieszka w Łodzi i piecze świetną szarlotkę, gdy są goście."),
        ("cp1254", "cp1254", "Kardeşim İzmir’de yaşıyor ve her sabah çay içmeyi çok seviyor."),
        ("cp1255", "cp1255", "אחותי גרה בחיפה ועובדת בבית החולים"),
        ("euc_kr", "cp949", "동생은 부산에 살고 매일 아침 수영을 합니다"),
        ("mac_roman", "mac-roman", "Ma sœur habite à Orléans et préfère le café très serré."),
    ],
)
def test_an_old_encoding_is_read_and_named(home, folder, encoding, named, text):
    result = import_path(home, folder({"old.md": f"- {text}\n".encode(encoding), "new.md": "- é"}))
    assert notes(home)["semantic/note/old.md"] == f"- {text}\n"
    assert result.remarks == [f"Read as {named}, not UTF-8: old.md."]


@pytest.mark.parametrize("text", ["Zoë rows", "Тётя Вера живёт в Самаре", "我的哥哥在成都工作"])
def test_a_bad_byte_in_utf_8_costs_one_character(home, folder, text):
    result = import_path(home, folder({"a.md": b"- \x92 " + text.encode()}))
    assert (notes(home), result.remarks) == ({"semantic/note/a.md": f"- \ufffd {text}"}, [])


def test_an_encoding_that_shows_only_late_in_a_file_is_found(home, folder):
    text = "plain words\n" * 30_000 + "Тётя Вера живёт в Самаре и работает в школе\n"
    result = import_path(home, folder({"a.md": text.encode("cp1251")}), dry_run=True)
    assert result.remarks == ["Read as cp1251, not UTF-8: a.md."]


def test_an_edit_keeps_the_bad_byte_of_a_line_that_it_leaves_alone():
    data = "\ufeff- Zoë".encode() + b"\x92s boat\r\n- Rows\r\n"
    assert encoding_of(data).encode(decode(data).replace("Rows", "Sails")) == data.replace(
        b"Rows", b"Sails"
    )


@pytest.mark.parametrize(
    "text", ["It’s £12 – don’t forget", "Paid £40 to René for the café", "Oven at 180°C, ½ tsp"]
)
def test_a_short_western_line_is_not_taken_for_another_encoding(text):
    assert decode(text.encode("cp1252")) == text
