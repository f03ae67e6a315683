"""Access control and pairing: only the owner, in their private chat, is answered."""

import hmac
import logging
import secrets
from collections.abc import Callable

from telegram import Chat, Update

from dormouse.assistant import Home

log = logging.getLogger(__name__)


class Access:
    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self._home = home
        self._say = say
        self._code = secrets.token_urlsafe(16)

    def announce(self, username: str) -> None:
        if self._home.settings.owner_id:
            self._say(f"Listening as @{username}.")
        else:
            self._say(
                "This bot has no owner yet. Open this link in Telegram and press Start; "
                f"it works once:\nhttps://t.me/{username}?start={self._code}"
            )

    def admits(self, update: Update) -> bool:
        """Whoever first sends the pairing code becomes the owner."""
        sender, chat = update.effective_user, update.effective_chat
        if sender is None or chat is None or chat.type != Chat.PRIVATE:
            return False
        if not self._home.settings.owner_id and self._has_code(update):
            self._home.configure(owner_id=sender.id)
            self._say(f"Paired with Telegram user {sender.id}.")
        if sender.id != self._home.settings.owner_id:
            log.info("Ignored Telegram user %d, who is not the owner.", sender.id)
            return False
        return True

    def _has_code(self, update: Update) -> bool:
        text = (update.message and update.message.text) or ""
        return hmac.compare_digest(ascii(text.strip()), ascii(f"/start {self._code}"))
