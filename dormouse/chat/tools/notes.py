"""Tools for whole notes: keeping a reply as one, and editing one."""

from dataclasses import replace

from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import NotFoundError
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.translation import _
from dormouse.memory import Evidence, changes, layout, quoted
from dormouse.notes import editing


@tool(Effect.CHANGES)
def save_reply(turn: Exchange, title: str) -> Plan:
    """File your previous reply as a note, when the owner asks to keep it ("save that plan").

    Args:
        title: A few words that name it.
    """
    reply = next((m for m in reversed(turn.earlier) if m.by_assistant), None)
    if reply is None:
        raise NotFoundError("There is no earlier reply of yours in this session to save.")
    title = one_line(title)[:100] or "Saved reply"
    place = layout.topic("note", title)
    if turn.home.memory.notes.get(place.path):
        place = layout.topic("note", f"{title} {digest(reply.id, length=4)}")
    note = changes.create(place.path, f"{place.skeleton()}\n{quoted(reply.text)}", "")
    evidence = [turn.request, Evidence.of(reply)]
    entry = changes.add(place, f"Saved from the assistant's reply: {title}", evidence)
    wish, deed = _("Save my last reply as “{title}”"), _("Saved my last reply as “{title}”")
    change = replace(entry, summary=deed.format(title=title), edits=note.edits + entry.edits)
    return Plan(worded(change, wish, deed, title=title), f"{title}\n{reply.text}")


@tool(Effect.CHANGES)
def add_to_note(turn: Exchange, note: str, line: str, after: str = "") -> Plan:
    """Add a line to a saved note, such as a list or a recipe.

    Args:
        note: Its name.
        line: The new line.
        after: Words of the line that it should follow. Empty for the end.
    """
    found = editing.find(turn.home, note)
    change = editing.adding(found, line, after, turn.request)
    wish, deed = _("Add “{line}” to {note}"), _("Added “{line}” to {note}")
    return Plan(worded(change, wish, deed, line=one_line(line), note=found.name), line)


@tool(Effect.OVERRIDES)
def change_line(turn: Exchange, note: str, old: str, new: str = "") -> Plan:
    """Change or remove one line of a saved note.

    Args:
        note: Its name.
        old: The exact words to replace, which only that line has.
        new: The words to put in their place. Empty to remove the whole line.
    """
    found = editing.find(turn.home, note)
    change, before, after = editing.rewording(found, old, new, turn.request)
    wish, deed = _("Change “{old}” to “{new}” in {note}"), _("Changed “{old}” to “{new}” in {note}")
    if not after:
        wish, deed = _("Remove “{old}” from {note}"), _("Removed “{old}” from {note}")
    step = worded(change, wish, deed, old=before, new=after, note=found.name)
    return Plan(step, new, f"{found.name} {before}")


@tool(Effect.OVERRIDES)
def rename_note(turn: Exchange, note: str, name: str) -> Plan:
    """Give a saved note or list a new name.

    Args:
        note: Its present name.
        name: The new one.
    """
    found, name = editing.find(turn.home, note), one_line(name)[:100]
    change = editing.renaming(turn.home, found, name)
    wish, deed = _("Rename “{old}” to “{new}”"), _("Renamed “{old}” to “{new}”")
    return Plan(worded(change, wish, deed, old=found.name, new=name), name, found.name)
