import pytest

from tests.fakes.speech import voice_note

pytestmark = pytest.mark.slow

PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)


def photo(telegram):
    return [telegram.upload(PNG, width=1, height=1)]


def test_a_voice_note_is_transcribed_journalled_and_answered(bot, telegram, provider):
    voice = telegram.upload(voice_note("The kitchen window is open."), duration=2)
    reply = telegram.ask(voice=voice)

    (heard,) = bot.journal()
    assert "window" in heard.lower()
    assert heard in provider.requests[-1].last
    assert (reply.styled("blockquote"), reply.text[-6:]) == ([f"🎙 {heard}"], "Noted.")


def test_a_document_becomes_a_searchable_note(bot, telegram, provider):
    lease = telegram.upload(b"The notice period is eleven weeks.", file_name="lease.txt")
    assert "Filed lease.txt" in telegram.ask(document=lease).text
    assert provider.requests == []

    assert "eleven weeks" in telegram.ask("/search notice period").text


def test_a_question_under_a_document_is_answered_from_it(bot, telegram, provider):
    lease = telegram.upload(b"The notice period is eleven weeks.", file_name="lease.txt")
    reply = telegram.ask(document=lease, caption="how long is the notice?")

    assert reply.text.endswith("Noted.")
    assert "eleven weeks" in provider.requests[-1].last


def test_a_file_over_20_mb_gets_a_reason_and_is_not_fetched(bot, telegram):
    big = telegram.upload(b"", file_name="atlas.pdf", file_size=21 * 2**20)

    assert "20 MB" in telegram.ask(document=big).text
    assert telegram.called("getFile") == []


def test_a_photo_is_described_and_journalled_as_a_description(bot, telegram, provider):
    provider.say("A red kayak on a roof rack.")
    telegram.ask(photo=photo(telegram), caption="bought it")

    assert provider.requests[0].has_image
    assert bot.journal() == ["bought it"]
    assert "described by" in bot.journal("document")[0]
    assert "red kayak" in provider.requests[1].last


def test_a_model_that_cannot_see_says_so_and_the_caption_is_kept(bot, telegram, provider):
    provider.rejects = {"images"}
    reply = telegram.ask(photo=photo(telegram), caption="the new kayak")

    assert "cannot see" in reply.text
    assert bot.journal() == ["the new kayak"]


def test_a_photo_that_meets_an_outage_can_be_retried_with_its_burst(bot, telegram, provider):
    provider.fail(503, times=3)
    with telegram.together():
        telegram.say(photo=photo(telegram))
        telegram.say("is it seaworthy?")
    telegram.press(telegram.reply(), "Retry")

    assert telegram.reply().text == "Noted."
    assert (bot.journal(), len(bot.journal("document"))) == (["is it seaworthy?"], 1)


def test_stickers_locations_and_videos_get_an_answer(bot, telegram):
    size = {"width": 1, "height": 1}
    still = {"type": "regular", "is_animated": False, "is_video": False}
    telegram.ask(sticker=telegram.upload(b"", emoji="🎉", **size, **still))
    telegram.ask(location={"latitude": 48.2, "longitude": 16.37})
    video = telegram.ask(video=telegram.upload(b"", duration=3, **size), caption="first steps")

    assert "cannot read that video" in video.text
    assert bot.journal() == ["🎉", "Shared a location: 48.20000, 16.37000", "first steps"]


def test_a_service_message_gets_none(bot, telegram):
    telegram.say(message_auto_delete_timer_changed={"message_auto_delete_time": 86400})
    bot.settled(telegram)

    assert telegram.shown == []
