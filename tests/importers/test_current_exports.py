"""What today's exports hold besides plain messages and notes."""

import pytest

from dormouse.errors import UnreadableError
from dormouse.transfer.imports import import_path

ROOT = "00000000-0000-4000-8000-000000000000"


def texts(home):
    return [message.text for message in home.memory.journal.messages()]


def claude_chat(*rows, **more):
    messages = [
        {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": "human" if uuid.startswith("q") else "assistant",
            "text": text,
            "created_at": f"2026-01-20T10:0{minute}:00Z",
        }
        for minute, (uuid, parent, text) in enumerate(rows)
    ]
    return [{"uuid": "c", "chat_messages": messages, **more}]


EDITED = (
    ("q1", ROOT, "i live in ghent"),
    ("a1", "q1", "Ghent it is"),
    ("q2", ROOT, "i live in genk"),
    ("a2", "q2", "Genk it is"),
    ("q3", "not exported", "thanks"),
)


def test_an_edited_claude_prompt_leaves_only_its_live_branch(home, save):
    result = import_path(home, save("conversations.json", claude_chat(*EDITED)))
    assert texts(home) == ["i live in genk", "Genk it is", "thanks"]
    assert [skipped.count for skipped in result.skipped] == [2]


def test_a_claude_chat_that_names_its_leaf_ends_there(home, save):
    chat = claude_chat(*EDITED, current_leaf_message_uuid="a1")
    import_path(home, save("conversations.json", chat))
    assert texts(home) == ["i live in ghent", "Ghent it is"]


def test_claudes_list_of_downloads_gets_the_remedy(home, save):
    links = [{"name": "conversations-000.zip", "url": "https://example.org/secret"}]
    manifest = save("manifest-1f-2026-09-10.json", {"files": links})
    for path in (manifest, manifest.parent):
        with pytest.raises(UnreadableError, match="download the zip") as refused:
            import_path(home, path)
        assert "secret" not in str(refused.value)


def test_chatgpts_marks_leave_their_names_and_links(home, save):
    marked = (
        '\ue203Try \ue200entity\ue202["restaurant", "Chez \\"Lou\\"", 0]\ue201.\ue204'
        " \ue200cite\ue202turn0search3\ue202turn0search8\ue201 It opens at six【4†source】."
        " :contentReference[oaicite:0]{index=0} citeturn0search3"
        " \ue200url\ue202Menu\ue202https://example.org/menu\ue201"
        '\ue200image_group\ue202{"query": ["soup"]}\ue201'
    )
    message = {"author": {"role": "assistant"}, "content": {"parts": [marked]}}
    chat = {"id": "c", "create_time": 1768906800, "mapping": {"a": {"message": message}}}
    import_path(home, save("conversations-000.json", [chat]))
    assert texts(home) == ['Try Chez "Lou". It opens at six. Menu (https://example.org/menu)']


def test_telegrams_polls_places_and_rich_messages_are_kept(home, save):
    def plain(text):
        return {"type": "plain", "text": text}

    warning = {"type": "concat", "text": [plain("no "), {"type": "bold", "text": plain("nuts")}]}
    blocks = [
        {"type": "heading", "level": 1, "text": plain("Picnic")},
        {"type": "thinking", "text": plain("hidden")},
        {"type": "list", "items": [{"task_state": "unchecked", "text": warning}]},
        {"type": "table", "rows": [{"cells": [{"text": plain("Ben")}, {"text": plain("pie")}]}]},
        {"type": "quote", "blocks": [{"type": "paragraph", "text": plain("I hate pie")}]},
    ]
    answers = [{"text": "Sat", "chosen": True}, {"text": "Sun", "chosen": False}]
    point = {"latitude": 51.05, "longitude": 3.72}
    contents = [
        {"poll": {"question": "When?", "answers": answers}, "text": ""},
        {"place_name": "Citadel Park", "address": "Ghent", "location_information": point},
        {"contact_information": {"first_name": "Ben", "last_name": "", "phone_number": "0470 1"}},
        {"todo_list": {"title": "Bring", "answers": [{"text": "rug", "id": 1}]}},
        {"rich_message": {"rtl": False, "blocks": blocks}},
    ]
    messages = [
        {"id": n, "type": "message", "date_unixtime": 1768906800 + n, "from": "Ada", **content}
        for n, content in enumerate(contents)
    ]
    import_path(home, save("result.json", {"id": 5, "messages": messages}))
    assert texts(home) == [
        "Poll: “When?” with “Sat” (my vote), “Sun”",
        "Location: Citadel Park, Ghent, 51.05, 3.72",
        "Contact: Ben 0470 1",
        "Checklist: “Bring” with “rug”",
        "Picnic\n- [ ] no nuts\nBen | pie\n> I hate pie",
    ]


VAULT = {
    "Vault/.obsidian/templates.json": {"folder": "Meta/Vorlagen/"},
    "Vault/.obsidian/daily-notes.json": {"template": "Meta/Day"},
    "Vault/.obsidian/plugins/templater-obsidian/data.json": "{cut short",
    "Vault/Meta/Vorlagen/Person.md": "- Lives in {{town}}",
    "Vault/Meta/Day.md": "- [ ] Stretch",
    "Vault/90 Templates/Book.md": "- Read on <% tp.date.now() %>",
    "Vault/Shed.excalidraw.md": "## Drawing",
    "Vault/Meta/Bees.md": "- The hives face south",
}


def test_a_vaults_templates_and_drawings_are_left_out(home, save, zipped):
    vault = {**VAULT, "Vault/Plan.md": "---\nexcalidraw-plugin: parsed\n---\n## Drawing"}
    folder = [save(name, content) for name, content in vault.items()][-1].parent
    for path in (folder, zipped(vault)):
        result = import_path(home, path, dry_run=True)
        left_out = {skipped.reason: skipped.count for skipped in result.skipped}
        assert (result.notes, left_out) == (1, {"a template": 3, "an Excalidraw drawing": 2})


def test_claudes_design_chats_are_read_and_its_other_files_named(home, zipped):
    blocks = [{"type": "tool_call", "text": "draw"}, {"type": "text", "text": "Here it is"}]
    messages = [
        {"uuid": "1", "role": "user", "content": {"content": "a label for my honey"}},
        {"uuid": "2", "role": "assistant", "content": {"content": "", "contentBlocks": blocks}},
    ]
    design = {"uuid": "d", "project": {}, "created_at": "2026-01-21T10:00Z", "messages": messages}
    files = {"conversations.json": claude_chat(EDITED[0]), "design_chats/d.json": design}
    result = import_path(home, zipped({**files, "memories.json": [{"conversations_memory": "x"}]}))
    assert texts(home) == ["i live in ghent", "a label for my honey", "Here it is"]
    assert (result.format, result.skipped[0].places) == ("Claude", ("memories.json",))
