"""Rows, amounts and the arithmetic over them. No model is needed."""

import csv
import io
from datetime import date

import pytest
from PIL import Image

from dormouse.chat.exchange import Exchange
from dormouse.chat.tools.calculator import calculate
from dormouse.errors import RefusedError
from dormouse.lang.dates import Period
from dormouse.notes.messages import new_message
from dormouse.tallies.amounts import amounts_in
from dormouse.tallies.book import period_of
from dormouse.tallies.chart import chart

SOURCE = "[source](../episodic/2026-03-01.md#^m00000000000a)"


@pytest.fixture
def select(home, write):
    def selected(*rows, words=""):
        write("tallies/2026-03.md", "".join(f"- 2026-03-{row}\n" for row in rows))
        return home.recall.tallies.select(words)

    return selected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("£1,200.50 and 3,40€", [(1200.5, "GBP"), (3.4, "EUR")]),
        ("1.234,56 eur", [(1234.56, "EUR")]),
        ("12k steps, $2k", [(12000, "steps"), (2000, "USD")]),
        ("12st 7, 1h30", [(12.5, "st"), (1.5, "h")]),
        ("45m then 800m", [(45, "min"), (800, "m")]),
        ("a tenner, 85p, two pints", [(10, "GBP"), (0.85, "GBP"), (2, "pints")]),
        ("at 10:30 on 2026-03-04, 3pm, the 2nd, v1.2.3, 3-1, b12", []),
    ],
)
def test_amounts_are_read_as_people_write_them(text, expected):
    assert [(found.number, found.unit) for found in amounts_in(text)] == expected


def totals(selection):
    return {total["unit"]: total["total"] for total in selection.as_json()["totals"]}


def test_currencies_are_never_added_and_a_refund_subtracts(select):
    found = select("01: tea | 0.10 GBP", "01: tea | £0.20", "02: tea | 5 EUR", "03: tea | -2 euros")
    assert totals(found) == {"GBP": 0.3, "EUR": 3}


@pytest.mark.slow
def test_units_of_one_kind_are_converted_to_the_latest(select):
    found = select("01: laps | 1 mile", "02: laps | 30 min", "03: laps | 2 km", words="laps")
    assert totals(found) == {"km": 3.6093, "min": 30}


def test_readings_have_a_trend_and_no_total(select):
    found = select("01: weight | 80 kg · reading", "05: weight | 79", "09: weight | 78.5 kg")
    assert totals(found) == {}
    assert "latest 78.5 kg on 2026-03-09, down 1.5 kg from 80 kg" in " ".join(found.summary())


def test_a_row_that_is_not_understood_is_named(select):
    found = select("01: tea | 2 GBP", "02: tea | lots", "32: tea | 1 GBP", "04: tea 3")
    assert found.count == 1
    assert [line[:6] for line in found.table.unread] == ["Line 2", "Line 3", "Line 4"]


@pytest.mark.parametrize("extra", ["", "<!--\n- 2026-03-02: tea | 9 GBP\n-->\n"])
def test_the_quick_and_the_full_reader_agree(home, write, extra):
    rows = (
        f"- 2026-03-01: tea | -2.50 GBP · {SOURCE} ^f00000000000a\n"
        f"- 2026-03-02: weight | 70 kg · reading · {SOURCE} ^f00000000000b\n"
        f"- 2026-03-02: nap · {SOURCE} ^f00000000000c\n"
    )
    write("tallies/2026-03.md", f"---\ntype: tally\n---\n\n# March\n\n{rows}{extra}")
    assert [
        (*row.thing, row.amount, row.source) for row in home.recall.tallies.select().rows()
    ] == [
        ("tea", "GBP", False, -2.5, "m00000000000a"),
        ("weight", "kg", True, 70, "m00000000000a"),
        ("nap", "", False, None, "m00000000000a"),
    ]
    assert home.memory.notes.facts() == []


def test_no_cell_becomes_a_formula(select):
    _, first, second = csv.reader(io.StringIO(select("01: =now() | -2", "02: @x").as_csv()))
    assert (first[1:3], second[1]) == (["'=now()", "-2.0"], "'@x")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("tea since january", date(2026, 1, 1), date(2026, 3, 2)),
        ("tea in november", date(2025, 11, 1), date(2025, 11, 30)),
        ("tea last week", date(2026, 2, 23), date(2026, 3, 1)),
        ("tea past 2 months", date(2026, 1, 2), date(2026, 3, 2)),
    ],
)
def test_a_question_looks_back(clock, text, first, last):
    assert period_of(text, clock())[0] == Period(first, last)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [["01: $tea$ | 2 USD"], ["01: nap", "20: nap"]])
def test_the_command_writes_a_chart_and_a_table(dormouse, select, tmp_path, rows):
    select(*rows)
    run = dormouse("tally", "--chart", tmp_path / "c.png", "--csv", tmp_path / "c.csv")
    assert run.code == 0 and "2026-03-01" in run.out
    assert Image.open(tmp_path / "c.png").width == 1080
    assert len((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()) == len(rows) + 1


@pytest.fixture
def calculated(home):
    return lambda text: calculate.function(Exchange(home, [], [new_message(home, "sum")]), text)


def test_the_calculator_does_numbers_and_days(calculated):
    assert calculated("0.1 + 0.2 * 2**2") == "0.9"
    assert calculated("date('2026-01-31') + months(1)") == "Saturday 2026-02-28"
    assert calculated("date('2026-03-12') - today") == "10 days"


@pytest.mark.parametrize("text", ["9**9**9", "today.year", "open('x')", "1/0", "'a'*9", "", "2 +"])
def test_the_calculator_refuses_anything_else(calculated, text):
    with pytest.raises(RefusedError):
        calculated(text)


@pytest.mark.slow
def test_a_chart_s_panels_share_an_interval_and_show_prices_as_prices(home, write):
    write("tallies/2026-01.md", "- 2026-01-05: tea | £2\n- 2026-01-06: tea | €1.50\n")
    write("tallies/2026-03.md", "- 2026-03-01: tea | £3\n")
    drawn = chart(home.recall.tallies.select("tea"), format="svg").decode()
    assert drawn.count("by week") == 2 and "<!-- €1.50 -->" in drawn
