from datetime import date

import pytest

from dormouse.lang.format import spoken_day, spoken_list, spoken_money, spoken_number
from dormouse.lang.translation import speaking

ENGLISH = ["Tue 20 Jan", "12,345.50", "$0.25", "a, b and c"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ENGLISH),
        ("de", ["Di., 20. Jan.", "12.345,50", "0,25\N{NO-BREAK SPACE}$", "a, b und c"]),
        ("zh", ["1月20日周二", "12,345.50", "US$0.25", "a、b和c"]),
        ("fr", ENGLISH),  # It has no catalogue, so the sentences around these are English too.
    ],
)
def test_days_numbers_and_lists_follow_the_language(code, expected):
    with speaking(lambda: code):
        day, number = spoken_day(date(2026, 1, 20)), spoken_number(12345.5, 2)
        assert [day, number, spoken_money(0.25), spoken_list("abc")] == expected
