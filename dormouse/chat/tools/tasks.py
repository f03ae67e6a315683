"""Tools for tasks, lists and open threads."""

from datetime import date

from dormouse.agenda import open_items, tasks
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.lang.translation import _
from dormouse.memory import Change


@tool(Effect.CHANGES, example=("add candles to my list", {"text": "candles"}))
def add_task(turn: Exchange, text: str, due: date | None = None, list_name: str = "") -> Plan:
    """Add a task, or an item to a list. For a nudge at a set time use set_reminder.

    Args:
        text: What there is to do, in the owner's language.
        due: The day that it is due, as YYYY-MM-DD, if the owner gave one.
        list_name: A list such as Shopping, or a project. Empty for the general list.
    """
    change = tasks.planned(turn.home, text, list_name, due, turn.evidence(text))
    task = change.facts[0]
    # Translators: of each such pair, one is asked on a card (“Add …?”) and one is a receipt.
    wish, deed = _("Add the task “{task}”"), _("Added the task “{task}”")
    if list_name:
        wish, deed = _("Add the task “{task}” to {list}"), _("Added the task “{task}” to {list}")
    if task.due:
        wish, deed = (tasks.with_due_day(each, task.due) for each in (wish, deed))
    new_list = "" if turn.home.memory.notes.get(task.path) else list_name
    step = worded(change, wish, deed, task=task.text, list=list_name)
    return Plan(step, f"{text} {new_list} {due or ''}")


@tool(Effect.OVERRIDES, only_if=tasks.open_tasks)
def tick_task(turn: Exchange, task: str) -> Plan:
    """Mark a task as done.

    Args:
        task: Its words, as whats_open gives them.
    """
    change = tasks.ticking(turn.home, task)
    return _ending(change, _("Tick the task “{text}”"), _("Ticked the task “{text}”"))


@tool(Effect.OVERRIDES, only_if=tasks.open_tasks)
def remove_task(turn: Exchange, task: str) -> Plan:
    """Take a task off its list without marking it done.

    Args:
        task: Its words, as whats_open gives them.
    """
    change = tasks.removal(turn.home, task)
    return _ending(change, _("Remove the task “{text}”"), _("Removed the task “{text}”"))


@tool(Effect.OVERRIDES, only_if=open_items.threads)
def close_thread(turn: Exchange, thread: str) -> Plan:
    """Close something the owner was waiting for or deciding, as soon as they say it is settled.

    Args:
        thread: Its words, as whats_open gives them.
    """
    change = open_items.closing(turn.home, thread, turn.request)
    return _ending(change, _("Close the thread “{text}”"), _("Closed the thread “{text}”"))


def _ending(change: Change, wish: str, deed: str) -> Plan:
    text = change.old_facts[0].text
    return Plan(worded(change, wish, deed, text=text), target=text)
