"""The model's tools for steering the assistant. Their docstrings are the tool descriptions.

Approving and erasing only ask: the front end shows the owner a button.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dormouse.assistant import timezone
from dormouse.assistant.agenda import brief
from dormouse.assistant.home import Home
from dormouse.assistant.notes import forget, review, tasks
from dormouse.errors import RefusedError
from dormouse.facts.check import awaiting_review
from dormouse.llm import read_only
from dormouse.memory import Change, Message


@dataclass
class FollowUp:
    """What a front end shows under the reply, besides the changes to notes."""

    receipts: list[str] = field(default_factory=list)
    review: bool = False
    """The facts that wait, with their Approve buttons."""
    forget: str = ""
    """The preview for this phrase, with its Erase button."""
    offer_brief: bool = False


class SteeringTools:
    def __init__(
        self, home: Home, messages: Sequence[Message], apply: Callable[[Change], str]
    ) -> None:
        self.follow_up = FollowUp()
        self._home = home
        self._messages = messages
        self._apply = apply

    def tools(self) -> list[Callable[..., str]]:
        """None in a turn with somebody else's text, which must not change settings or tasks."""
        if any(message.origin != "owner" for message in self._messages):
            return []
        waiting = bool(awaiting_review(self._home.memory.notes))
        return [
            *[self.remove_task] * bool(tasks.open_tasks(self._home)),
            *[self.approve_pending] * waiting,
            *(self.set_morning_brief, self.set_time_zone, self.preview_forget),
        ]

    def remove_task(self, task: str) -> str:
        """Take a task off its list without marking it done.

        Args:
            task: Its words, as whats_open gives them.
        """
        return self._apply(tasks.removal(self._home, task))

    @read_only
    def approve_pending(self) -> str:
        """Show the owner what waits for review, with buttons to approve or reject it."""
        self.follow_up.review = True
        waiting = "; ".join(item.text for item in review.pending(self._home)[:10])
        return f"Nothing is approved until the owner presses a button under your reply: {waiting}"

    def set_morning_brief(self, when: str) -> str:
        """Start, time or stop the owner's daily morning brief.

        Args:
            when: A time such as "07:30", or "on", or "off".
        """
        return self._told(brief.switch(self._home, when))

    def set_time_zone(self, zone: str) -> str:
        """Change the time zone when the owner says that they have arrived in another one.

        Args:
            zone: An IANA name such as Europe/Madrid.
        """
        return self._told(timezone.change(self._home, zone))

    @read_only
    def preview_forget(self, phrase: str) -> str:
        """Show what erasing a name or phrase would remove, when the owner asks you to forget it.

        Args:
            phrase: The name or the few words that everything to be erased has.
        """
        if not forget.preview(self._home, phrase).found:
            raise RefusedError("Nothing matches those words.")
        self.follow_up.forget = phrase
        return "Nothing is erased until the owner presses Erase on the preview under your reply."

    def _told(self, receipt: str) -> str:
        self.follow_up.receipts.append(receipt)
        return receipt
