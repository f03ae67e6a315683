"""Tools for tasks, lists and open threads."""

from datetime import date

from dormouse.agenda import open_items, tasks
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect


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
    thing = f"“{task.text}”" + (f" to {list_name}" if list_name else "")
    thing += f", due {task.due}" if task.due else ""
    new_list = "" if turn.home.memory.notes.get(task.path) else list_name
    return Plan(Step.of(change, "Add", thing, "task"), f"{text} {new_list} {due or ''}")


@tool(Effect.OVERRIDES, only_if=tasks.open_tasks)
def tick_task(turn: Exchange, task: str) -> Plan:
    """Mark a task as done.

    Args:
        task: Its words, as whats_open gives them.
    """
    change = tasks.ticking(turn.home, task)
    text = change.old_facts[0].text
    return Plan(Step.of(change, "Tick", f"“{text}”", "task"), target=text)


@tool(Effect.OVERRIDES, only_if=tasks.open_tasks)
def remove_task(turn: Exchange, task: str) -> Plan:
    """Take a task off its list without marking it done.

    Args:
        task: Its words, as whats_open gives them.
    """
    change = tasks.removal(turn.home, task)
    text = change.old_facts[0].text
    return Plan(Step.of(change, "Remove", f"“{text}”", "task"), target=text)


@tool(Effect.OVERRIDES, only_if=open_items.threads)
def close_thread(turn: Exchange, thread: str) -> Plan:
    """Close something the owner was waiting for or deciding, as soon as they say it is settled.

    Args:
        thread: Its words, as whats_open gives them.
    """
    change = open_items.closing(turn.home, thread, turn.request)
    text = change.old_facts[0].text
    return Plan(Step.of(change, "Close", f"“{text}”", "thread"), target=text)
