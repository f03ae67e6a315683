import pytest

from tests.agenda.account import radicale_account

pytestmark = pytest.mark.slow


def test_the_phone_follows_a_turn_and_its_undo(start, telegram, tmp_path):
    with radicale_account(tmp_path) as account:
        start(**account.settings)
        shown = telegram.ask("dentist tmrw 3pm")
        telegram.wait(lambda: account.lines("SUMMARY") == ["SUMMARY:Dentist"])
        telegram.press(shown, "Undo")
        telegram.wait(lambda: "DELETE" in account.writes and not account.events())
