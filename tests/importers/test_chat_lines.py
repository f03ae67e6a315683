import json
from contextlib import contextmanager

import pytest

from dormouse.errors import UnreadableError
from dormouse.transfer.imports import import_path


def line(text, time="2026-01-20T18:30:00+01:00", role="owner", **more):
    fields = {"time": time, "speaker": "Inès", "role": role, "text": text, **more}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def journal(home):
    return list(home.memory.journal.messages())


def test_what_is_imported_can_be_recalled_at_once(dormouse, save):
    chat = save("chat.jsonl", line("The spare key is under the blue heron statue"))
    assert dormouse("import", chat, "--json").json["messages"] == 1
    assert "blue heron" in dormouse("recall", "where is the spare key?", "--json").json["block"]


def test_a_newer_renamed_file_in_another_zone_adds_only_what_is_new(open_home, save):
    old = line("ok") * 2 + line("late", "2026-01-20T23:30:00Z") + line("bare", "2026-01-21 07:00")
    assert import_path(open_home(), save("a.jsonl", old)).messages == 4
    abroad = open_home(timezone="America/Los_Angeles")
    again = import_path(abroad, save("b.jsonl", old + line("ok")))
    assert (again.messages, [(s.reason, s.count) for s in again.skipped]) == (
        1,
        [("already imported", 4)],
    )
    assert len({message.conversation for message in journal(abroad)}) == 1


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2026-01-20T23:30:00-08:00", "2026-01-20T23:30:00-08:00"),
        ("2026-01-20T23:30:00Z", "2026-01-21T00:30:00+01:00"),
        ("2026-07-20 23:30", "2026-07-20T23:30:00+02:00"),
        (1768951800, "2026-01-21T00:30:00+01:00"),
        ("1768951800000", "2026-01-21T00:30:00+01:00"),
        ("Tue, 20 Jan 2026 23:30:00 -0500", "2026-01-20T23:30:00-05:00"),
        ("January 20, 2026 11:30 PM GMT+3", "2026-01-20T23:30:00+03:00"),
        ("2026/01/02 23:30", "2026-01-02T23:30:00+01:00"),
        ("02.01.2026 23:30", "2026-01-02T23:30:00+01:00"),
        ("1/20/2026 23:30", "2026-01-20T23:30:00+01:00"),
    ],
)
def test_a_time_keeps_its_own_offset_or_takes_the_homes_zone(home, save, written, kept):
    import_path(home, save("chat.jsonl", line("hello", written)))
    assert [message.time.isoformat() for message in journal(home)] == [kept]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_as_windows_saves_it_is_the_same_file(home, save, encoding):
    clean = line("café – 5 €") + line("d’accord", role="other")
    messy = clean.replace("\n", "\r\n\r\n").replace('"text"', '"Text"').replace("owner", "Owner")
    import_path(home, save("messy.JSONL", messy.encode(encoding)))
    assert [(m.origin, m.text) for m in journal(home)] == [
        ("owner", "café – 5 €"),
        ("other", "d’accord"),
    ]
    assert import_path(home, save("clean.jsonl", clean)).messages == 0


def test_day_or_month_first_is_learnt_from_the_file_or_asked(dormouse, home, save):
    unclear = line("one", "03/04/2026 10:00")
    refused = dormouse("import", save("a.jsonl", unclear))
    assert refused.code == 1
    assert "line 1 (03/04/2026 10:00)" in refused.err and "--day-first" in refused.err
    import_path(home, save("b.jsonl", unclear + line("two", "25/04/2026 10:00")))
    dormouse("import", save("a.jsonl", unclear), "--month-first")
    assert [str(message.day) for message in journal(home)] == [
        "2026-03-04",
        "2026-04-03",
        "2026-04-25",
    ]


def test_a_bad_record_is_reported_with_its_line_and_the_rest_goes_in(home, save):
    bad = ["{oops\n", line("x", "March"), line("x", role="boss"), line(""), "[" * 99999 + "\n"]
    result = import_path(home, save("chat.jsonl", line("first") + "".join(bad) + line("last")))
    assert [message.text for message in journal(home)] == ["first", "last"]
    places = sorted(place for skipped in result.skipped for place in skipped.places)
    assert places == ["line 2", "line 3 (March)", "line 4 (boss)", "line 5", "line 6"]


def test_a_dry_run_counts_and_writes_nothing(home, save):
    result = import_path(home, save("chat.jsonl", line("hello")), dry_run=True)
    assert result.lines() == ["Read as chat lines: would add 1 message."]
    assert journal(home) == []


def test_an_interrupted_import_resumes(home, save):
    chat = save("chat.jsonl", "".join(line("hi", f"2026-01-{day}T09:00") for day in (10, 11, 12)))

    @contextmanager
    def interrupting(stage):
        def tell(done, total):
            if stage == "Writing the journal":
                raise KeyboardInterrupt

        yield tell

    with pytest.raises(KeyboardInterrupt):
        import_path(home, chat, progress=interrupting)
    assert import_path(home, chat).messages == 2
    assert len(journal(home)) == 3


def test_the_cost_of_dreaming_is_told_before_anything_is_spent(open_home, save):
    home = open_home(
        model="compatible:m", model_url="http://127.0.0.1:9", price_in=50, price_out=50
    )
    result = import_path(home, save("chat.jsonl", line("word " * 20_000)), dry_run=True)
    assert result.dream_cost_usd > 1
    assert f"roughly ${result.dream_cost_usd:.2f}" in result.lines()[-1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.json", '{"x": 1}', "no format that I know"), ("a.jsonl", "hello\n", "line 1: not a JSON")],
)
def test_a_file_with_nothing_to_import_says_why(home, save, name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        import_path(home, save(name, content))
