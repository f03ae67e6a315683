"""Whatever the owner sends is read, or answered with what cannot be read."""

import pytest
from telegram import Update

from dormouse.bot.inbound import incoming, rich
from dormouse.chat import media
from tests.fakes.telegram import BOT, OWNER, chat, user

SILENT = {
    *("pinned_message", "message_auto_delete_timer_changed", "chat_background_set"),
    *("connected_website", "write_access_allowed"),
    *(f"forum_topic_{event}" for event in ("created", "edited", "closed", "reopened")),
    *("general_forum_topic_hidden", "general_forum_topic_unhidden"),
}


@pytest.fixture
def spec(bot_api):
    if not bot_api:
        pytest.skip("the Bot API's specification in ../shared is not here")
    return bot_api["types"]


def example(spec, name):
    """The least that the specification allows for a type."""
    if name.startswith("Array of "):
        return [example(spec, name.removeprefix("Array of "))]
    if name not in spec:
        return {"String": "word", "Integer": 1, "Float": 1.5, "Boolean": True}[name]
    if subtypes := spec[name].get("subtypes"):
        return example(spec, subtypes[0])
    fields = (field for field in spec[name].get("fields", []) if field["required"])
    return {
        field["name"]: field["description"].split('always "')[1].partition('"')[0]
        if 'always "' in field["description"]
        else example(spec, field["types"][0])
        for field in fields
    }


def read(**content):
    message = {"message_id": 1, "date": 1, "chat": chat(OWNER), "from": user(OWNER), **content}
    return incoming.read(Update.de_json({"update_id": 1, "message": message}, None))


def paragraph(text):
    return {"type": "paragraph", "text": text}


def test_every_kind_of_content_in_the_bot_api_is_read_or_named(spec):
    fields = {field["name"]: field["types"][0] for field in spec["Message"]["fields"]}
    names = list(fields)
    kinds = [*names[names.index("rich_message") : names.index("caption")]]
    kinds += names[names.index("checklist") : names.index("reply_markup")]
    items = {kind: read(**{kind: example(spec, fields[kind])}) for kind in kinds}

    assert {kind for kind, item in items.items() if item is None} == SILENT
    for kind in set(kinds) - SILENT:
        item = items[kind]
        assert item.text or item.file_id or (item.kind == "unreadable" and item.medium), kind
    assert [items[kind].medium for kind in ("gift", "paid_media")] == ["gift", "paid media"]


def test_every_rich_block_keeps_its_words_or_is_named(spec):
    for name in spec["RichBlock"]["subtypes"]:
        message = {"blocks": [example(spec, name)]}
        has_words = any(
            field["required"] and field["name"] in ("text", "summary", "expression", "items")
            for field in spec[name]["fields"]
        )
        assert "word" in rich.markdown(message) or not has_words, name
        assert rich.markdown(message) or rich.unread_kinds(message) or "Anchor" in name, name
    for name in set(spec["RichText"]["subtypes"]) - {"RichTextAnchor"}:
        assert "word" in rich.markdown({"blocks": [paragraph(example(spec, name))]}), name


def test_content_of_a_kind_not_yet_invented_is_named_and_its_caption_kept(bot, telegram):
    telegram.off_spec = True
    reply = telegram.ask(hologram={"id": "h1"}, caption="from the wedding", effect_id="1")
    assert "cannot read that hologram" in reply.text
    assert bot.journal() == ["from the wedding"]


@pytest.mark.slow
def test_a_rich_message_is_journalled_as_markdown_and_answered(bot, telegram):
    link = {"type": "url", "text": "the hut", "url": "https://hut.example"}
    cell = {"align": "left", "valign": "top"}
    blocks = [
        {"type": "heading", "text": "Trip", "size": 2},
        paragraph(["book ", {"type": "bold", "text": link}]),
        {
            "type": "list",
            "items": [
                {"label": "•", "blocks": [paragraph("gas")], "has_checkbox": True},
                {"label": "2.", "value": 2, "blocks": [paragraph("map")]},
            ],
        },
        {"type": "table", "cells": [[cell | {"text": "fri"}, cell | {"text": "ferry"}]]},
        {"type": "photo", "photo": [], "caption": {"text": "last year"}},
    ]
    reply = telegram.ask(rich_message={"blocks": blocks})

    assert bot.journal() == [
        "## Trip\n\nbook the hut (https://hut.example)\n\n- [ ] gas\n2. map\n\n"
        "| fri | ferry |\n\nlast year"
    ]
    assert reply.text == "I read the text of that, but cannot read its photo.\n\nNoted."


@pytest.mark.slow
def test_an_inline_bots_message_is_neither_the_owners_words_nor_a_command(bot, telegram):
    telegram.ask("/remember I owe this bot money", via_bot={**BOT, "id": 9, "username": "gif"})
    (message, _) = bot.home.memory.journal.messages()
    assert (message.origin, message.speaker) == ("forwarded", "@gif")
    assert not bot.home.memory.notes.facts()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "fields"), [("audio", {"duration": 2}), ("document", {"mime_type": "audio/mpeg"})]
)
def test_an_audio_file_is_attributed_and_its_caption_is_the_owners(
    bot, telegram, monkeypatch, kind, fields
):
    monkeypatch.setattr(media, "transcribe", lambda *_: "I am allergic to cats.")
    file = telegram.upload(b"sound", file_name="podcast.mp3", **fields)
    telegram.ask(**{kind: file}, caption="worth a listen")

    assert bot.journal() == ["worth a listen"]
    (heard,) = [m for m in bot.home.memory.journal.messages() if m.origin == "forwarded"]
    assert (heard.speaker, heard.text) == ("podcast.mp3", "I am allergic to cats.")


def test_a_caption_added_by_an_edit_is_journalled(bot, telegram):
    video = telegram.say(video=telegram.upload(b"", duration=3, width=1, height=1))
    telegram.push(edited_message={**video, "caption": "first steps", "edit_date": video["date"]})
    bot.settled(telegram)
    assert bot.journal() == ["first steps"]


@pytest.mark.slow
def test_each_topic_is_answered_in_that_topic(bot, telegram):
    with telegram.together():
        telegram.say("one", message_thread_id=7, is_topic_message=True)
        telegram.say("two")
        telegram.say("/remember I row", message_thread_id=8, is_topic_message=True)
    replies = [telegram.reply() for _ in range(3)]

    assert [reply.topic for reply in replies] == [7, None, 8]
    assert telegram.called("sendChatAction")[0].params["message_thread_id"] == 7
    bot.home.state.notices.post("a notice", "Scheduled messages belong to no topic.")
    assert telegram.reply().topic is None


@pytest.mark.slow
def test_the_answer_to_a_deleted_topic_arrives_outside_it(bot, telegram):
    telegram.deleted_topics = {7}
    reply = telegram.ask("one", message_thread_id=7, is_topic_message=True)
    assert (reply.text, reply.topic) == ("Noted.", None)
