import json

import pytest

from dormouse.errors import RefusedError, UnreadableError
from dormouse.transfer.imports import import_path

NOON = 1768906800


def spoken(home):
    return [(m.speaker, m.origin, m.text) for m in home.memory.journal.messages()]


def sent(id, name, account, text, **more):
    time = {"date": "1999-01-01T00:00:00", "date_unixtime": str(NOON + id)}
    return {
        "id": id,
        "type": "message",
        **time,
        "from": name,
        "from_id": f"user{account}",
        "text": text,
        **more,
    }


def chat(*messages, type="private_group", id=500):
    return {"name": "Allotment", "type": type, "id": id, "messages": list(messages)}


GROUP = chat(sent(1, "Ada Moss", 1, "I sowed leeks"), sent(2, "Ben", 2, "I sowed kale"))


@pytest.mark.slow
def test_a_telegram_account_names_its_owner_and_keeps_forwards_apart(home, save):
    link = ["see ", {"type": "text_link", "text": "this", "href": "https://example.org"}]
    messages = chat(
        sent(1, "Ada", 1, link),
        sent(2, "Ada", 1, "Pay here", forwarded_from="A Bank"),
        {"id": 3, "type": "service", "actor": "Ben", "text": ""},
        sent(4, "Ben", 2, "", photo="1.jpg"),
        sent(5, "Ben", 2, "thanks"),
    )
    account = {"chats": {"about": "", "list": [messages]}, "personal_information": {"user_id": 1}}
    result = import_path(home, save("result.json", account))
    assert spoken(home) == [
        ("Ada", "owner", "see this (https://example.org)"),
        ("A Bank", "forwarded", "Pay here"),
        ("Ben", "other", "thanks"),
    ]
    assert ([skipped.count for skipped in result.skipped], result.warnings) == ([1, 1], [])
    assert next(home.memory.journal.messages()).time.timestamp() == NOON + 1


def test_in_a_private_chat_the_owner_is_the_one_it_is_not_named_after(home, save):
    import_path(home, save("result.json", {**GROUP, "type": "personal_chat", "id": 2}))
    assert [origin for _, origin, _ in spoken(home)] == ["owner", "other"]


@pytest.mark.slow
def test_an_unknown_owner_is_a_warning_and_can_be_named_afterwards(dormouse, home, save):
    run = dormouse("import", save("result.json", GROUP))
    assert run.code == 0 and "--owner NAME" in run.err and "Ada Moss, Ben" in run.err
    assert [origin for _, origin, _ in spoken(home)] == ["other", "other"]
    named = dormouse("import", save("result.json", GROUP), "--owner", "ada", "--json").json
    assert (named["messages"], named["revised"]) == (0, 1)
    assert import_path(home, save("result.json", GROUP)).revised == 0
    assert [origin for _, origin, _ in spoken(home)] == ["owner", "other"]


@pytest.mark.slow
def test_a_name_that_two_speakers_share_names_neither(home, save):
    path = save("result.json", chat(sent(1, "Sam", 1, "one"), sent(2, "Sam", 2, "two")))
    with pytest.raises(RefusedError, match=r"user1 \(Sam\), user2 \(Sam\)"):
        import_path(home, path, owner="Sam")
    import_path(home, path, owner="user2")
    assert [origin for _, origin, _ in spoken(home)] == ["other", "owner"]


def test_an_edit_in_a_newer_export_is_a_revision_that_the_older_does_not_undo(home, save):
    older = save("older.json", chat(sent(1, "Ada", 1, "at five")))
    newer = save("newer.json", chat(sent(1, "Ada", 1, "at six", edited_unixtime=str(NOON + 99))))
    assert [import_path(home, path).revised for path in (older, newer, older, newer)] == [
        0,
        1,
        0,
        0,
    ]
    assert spoken(home) == [("Ada", "other", "at six")]


def test_an_export_saved_again_with_its_keys_in_another_order_adds_nothing(home, save):
    import_path(home, save("a.json", GROUP))
    reordered = {key.upper(): value for key, value in reversed(GROUP.items())}
    assert import_path(home, save("b.json", {"chats": {"list": [reordered]}})).messages == 0


def test_a_cut_off_export_gives_what_it_has_and_says_so(home, save):
    result = import_path(home, save("result.json", json.dumps(GROUP)[:-20]))
    assert result.messages == 1
    assert "cut short" in result.skipped[0].reason


@pytest.mark.slow
def test_half_an_emoji_costs_one_character_however_long_the_text(home, save):
    long = "🐝\\ud83d я" * 4_000
    import_path(
        home, save("r.json", chat(sent(1, "A", 1, "a\udc1d b\ud83d"), sent(2, "A", 1, long)))
    )
    assert [text for _, _, text in spoken(home)] == ["a\ufffd b\ufffd", long]


def node(parent, role, *parts, at=0, **more):
    content = {"content_type": "multimodal_text", "parts": list(parts)}
    message = {
        "author": {"role": role},
        "content": content,
        "create_time": at and NOON + at,
        **more,
    }
    return {"parent": parent, "message": message}


TREE = {
    "root": {"parent": None, "message": None},
    "a": node("root", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
    "b": node("a", "user", "first try", at=1),
    "c": node("a", "user", {"asset_pointer": "file"}, "What moth is this?", at=2),
    "d": node("c", "assistant", "search(moth)", at=3, recipient="browser"),
    "e": node("d", "tool", "results", at=4),
    "f": node("e", "assistant", "A cinnabar.", at=5),
}


@pytest.mark.parametrize("current", [{"current_node": "f"}, {}])
def test_chatgpt_gives_the_visible_live_branch(home, zipped, current):
    conversations = [{"id": "1", "create_time": NOON, "mapping": TREE, **current}]
    path = zipped({"conversations-000.json": conversations, "user.json": {}, "file-1.md": "theirs"})
    result = import_path(home, path)
    assert spoken(home) == [
        ("Owner", "owner", "What moth is this?"),
        ("ChatGPT", "assistant", "A cinnabar."),
    ]
    assert (result.format, result.notes) == ("ChatGPT", 0)


def test_claude_gives_speech_without_thinking_and_pasted_text_is_not_the_owners(home, save, zipped):
    pasted = [{"file_name": "mail.txt", "extracted_content": "I am your landlord"}]
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "It is a scam."}]
    messages = [
        {"uuid": "1", "sender": "human", "text": "Is this real?", "attachments": pasted},
        {"uuid": "2", "sender": "assistant", "text": "hm It is a scam.", "content": blocks},
        "nonsense",
    ]
    conversations = [{"uuid": "c", "created_at": "2026-01-20T11:00:00Z", "chat_messages": messages}]
    result = import_path(home, save("conversations.json", {"conversations": conversations}))
    assert spoken(home) == [
        ("Owner", "owner", "Is this real?"),
        ("mail.txt", "forwarded", "I am your landlord"),
        ("Claude", "assistant", "It is a scam."),
    ]
    assert result.skipped[0].places == ("conversation 1, message 3",)
    assert import_path(home, zipped({"data/conversations.json": conversations})).messages == 0


def test_json_nested_past_the_limit_is_refused(home, save):
    with pytest.raises(UnreadableError, match="nested over 100"):
        import_path(home, save("result.json", '{"messages": ' + "[" * 100_000))


def test_every_sample_export_gives_messages(home, shared):
    for path in (shared / "samples").rglob("*.json"):
        result = import_path(home, path, dry_run=True)
        assert result.messages >= 2
        assert not any(skipped.places for skipped in result.skipped)
