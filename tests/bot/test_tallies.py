"""A chart arrives as a photo, by command or when it is asked for in words."""

import pytest


@pytest.mark.slow
def test_a_chart_is_sent(bot, telegram, provider, write):
    assert "Nothing is counted" in telegram.ask("/tally").text
    write("tallies/2026-03.md", "- 2026-03-01: tea | £2\n- 2026-03-02: tea | £3\n")
    bot.home.recall.tallies.read("so that the models are loaded")
    provider.say("Here it is.")
    for number, (text, reply) in enumerate([("/tally tea", "£5"), ("chart my tea", "Here")], 1):
        telegram.say(text)
        telegram.wait(lambda reply=reply: reply in telegram.shown[-1].text)
        assert [s.document[1:4] for s in telegram.shown if s.document] == [b"PNG"] * number
