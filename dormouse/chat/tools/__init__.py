"""The tools that the chat model may call, one file for each subject."""

from dormouse.chat.tools import (
    calculator,
    events,
    facts,
    notes,
    reading,
    reminders,
    routines,
    settings,
    tallies,
    tasks,
    web,
)

# The most needed first, since a small context drops the last ones.
TOOLS = (
    *(web.search_web, web.open_result),
    *(reading.search_memory, facts.remember, reminders.set_reminder, tasks.add_task),
    *(reading.read_memory, reading.read_journal, reading.whats_open),
    *(tallies.tally, calculator.calculate),
    *(facts.correct, tasks.tick_task, tasks.close_thread),
    *(events.save_event, events.move_event, events.cancel_event, events.read_agenda),
    *(reminders.list_reminders, reminders.move_reminder, reminders.cancel_reminder),
    *(reminders.mark_reminder_done, reminders.reword_reminder, reminders.set_nagging),
    *routines.ROUTINE_TOOLS,
    *(facts.add_rule, notes.save_reply, notes.add_to_note, notes.change_line, notes.rename_note),
    *(tasks.remove_task, facts.approve_pending, tallies.record, tallies.remove_record),
    *(settings.set_morning_brief, settings.change_brief),
    *(settings.set_time_zone, settings.set_language, facts.preview_forget),
)
