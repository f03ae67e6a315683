"""The model's tools for reminders. Their docstrings are the tool descriptions."""

from collections.abc import Callable

from dormouse.assistant import reminders
from dormouse.assistant.home import Home
from dormouse.llm import example, read_only


class ReminderTools:
    def __init__(self, home: Home) -> None:
        self._home = home

    def for_existing(self) -> list[Callable[..., str]]:
        """The tools that are of use only when there is a reminder."""
        changing: list[Callable[..., str]] = [
            *(self.list_reminders, self.move_reminder, self.cancel_reminder),
            *(self.mark_reminder_done, self.reword_reminder),
        ]
        return changing if reminders.upcoming(self._home) else []

    @example("remind me tonight at 8 to feed the fish", when="tonight at 8", text="feed the fish")
    def set_reminder(self, when: str, text: str) -> str:
        """Set a reminder, then tell the owner the absolute time that comes back.

        Args:
            when: In English and local time: "Friday at 09:00", "in 20 minutes",
                "2026-03-06 14:30", "every weekday at 08:30", "1 hour before the dentist".
            text: What to remind them of, in their language.
        """
        reminder = reminders.add_at(self._home, when, text)
        return f"Set as number {reminder.id}. {reminder.describe()}"

    @read_only
    def list_reminders(self) -> str:
        """List the owner's reminders with their numbers."""
        lines = [f"{each.id}. {each.describe()}" for each in reminders.upcoming(self._home)]
        return "\n".join(lines) or "There are no reminders."

    def move_reminder(self, number: int, when: str) -> str:
        """Give a reminder a new time.

        Args:
            number: From list_reminders.
            when: As for set_reminder. For one that repeats, the whole new schedule.
        """
        return f"Moved. {reminders.move(self._home, number, when).describe()}"

    def cancel_reminder(self, number: int) -> str:
        """Cancel a reminder for good, repeats included.

        Args:
            number: From list_reminders.
        """
        return reminders.cancel(self._home, number).describe()

    def mark_reminder_done(self, number: int) -> str:
        """Log that the owner has done what a reminder was for. One that repeats goes on.

        Args:
            number: From list_reminders.
        """
        return f"Done: {reminders.done(self._home, number).text}"

    def reword_reminder(self, number: int, text: str) -> str:
        """Change what a reminder says.

        Args:
            number: From list_reminders.
            text: Its new words.
        """
        return f"Reworded. {reminders.reword(self._home, number, text).describe()}"
