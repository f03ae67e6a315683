"""A Bot API server on loopback, with Telegram's offset semantics and limits.

A test plays the owner (`say`, `press`, `edit`, `upload`) and reads what the bot left in the chat
(`reply`, `shown`) or asked of the server (`calls`). `fail` and `chaos` inject faults.
"""

import itertools
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

from tests.fakes.telegram_http import TOKEN, BotApiServer, Refused

OWNER = 4242
BOT = {"id": 700100, "is_bot": True, "first_name": "Dormouse", "username": "dormouse_test_bot"}
DROP = "drop"
PATIENCE = 60  # seconds; a wait may include loading a model while the other cores run tests
PROGRESS_LIMITS = ((20, 5), (40, 30))  # drafts and chat actions together: calls in so many seconds


@dataclass
class Call:
    method: str
    params: dict
    time: float = field(default_factory=time.perf_counter)
    result: object = None


@dataclass
class Shown:
    """A message of the bot's, as it stands in the chat."""

    id: int
    chat: int
    text: str
    entities: list
    keyboard: list
    document: bytes = b""
    topic: int | None = None
    time: float = field(default_factory=time.perf_counter)

    @property
    def buttons(self):
        return [button["text"] for row in self.keyboard for button in row]

    def styled(self, style):
        data = self.text.encode("utf-16-le")
        return [
            data[2 * entity["offset"] : 2 * (entity["offset"] + entity["length"])].decode(
                "utf-16-le"
            )
            for entity in self.entities
            if entity["type"] == style
        ]


def units(text):
    return len(text.encode("utf-16-le")) // 2


def user(id):
    return {"id": id, "is_bot": False, "first_name": f"User {id}"}


def chat(id):
    return {"id": id, "type": "private"} if id > 0 else {"id": id, "type": "group", "title": "Club"}


class FakeTelegram:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.calls = []
        self.shown = []
        self.updates = []
        self.unsupported = set()
        self.deleted_topics = set()
        self.flooded = 0  # calls refused for passing PROGRESS_LIMITS
        self._progress = []
        self.off_spec = False  # set by a test that sends what the Bot API does not describe
        self.chaos = lambda method: None
        self.next_update_id = 500
        self._pending = []
        self._read = 0
        self._files = {}
        self._faults = defaultdict(deque)
        self._ids = itertools.count(1)
        self._poll = 0
        self._changed = threading.Condition()
        self._server = BotApiServer(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        with self._changed:
            self._poll += 1
            self._changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    # The user's side

    def say(self, text=None, *, sender=OWNER, group=None, reply_to=None, **content):
        message = {
            "message_id": next(self._ids),
            "date": int(self.clock()),
            "from": user(sender),
            "chat": chat(group or sender),
            **({} if text is None else {"text": text}),
            **content,
        }
        if reply_to:
            is_mine = isinstance(reply_to, Shown)
            message["reply_to_message"] = self._as_message(reply_to) if is_mine else reply_to
        self.push(message=message)
        return message

    def forward(self, text, author):
        origin = {"type": "hidden_user", "date": int(self.clock()), "sender_user_name": author}
        return self.say(text, forward_origin=origin)

    def edit(self, message, text):
        self.push(edited_message={**message, "text": text, "edit_date": int(self.clock())})

    def upload(self, data, **fields):
        """The fields of a Document, Voice or PhotoSize that holds `data`."""
        id = f"file{len(self._files)}"
        self._files[id] = data
        return {"file_id": id, "file_unique_id": id, "file_size": len(data), **fields}

    def press(self, shown, label, *, sender=OWNER):
        """Presses the first button whose label starts so. Returns the update."""
        buttons = (button for row in shown.keyboard for button in row)
        data = next(b["callback_data"] for b in buttons if b["text"].startswith(label))
        query = {"id": f"q{next(self._ids)}", "from": user(sender), "chat_instance": "1"}
        return self.push(callback_query={**query, "data": data, "message": self._as_message(shown)})

    def press_again(self, update):
        return self.push(callback_query={**update["callback_query"], "id": f"q{next(self._ids)}"})

    def stop_draft(self, draft_id, sender=OWNER):
        self.push(stopped_message_generation={"chat": chat(sender), "draft_id": draft_id})

    def push(self, **content):
        with self._changed:
            update = {"update_id": self.next_update_id, **content}
            self.next_update_id += 1
            self.updates.append(update)
            self._pending.append(update)
            self._changed.notify_all()
        return update

    def redeliver(self, update):
        """Hands the update out once more, whatever the offset."""
        with self._changed:
            self._faults["redeliver"].append(update)
            self._changed.notify_all()

    def together(self):
        """Whatever is said inside `with telegram.together():` arrives in one batch."""
        return self._changed

    # What the bot did

    def wait(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        with self._changed:
            while not (result := condition()):
                assert time.monotonic() < deadline, f"Gave up waiting. The chat: {self.shown[-5:]}"
                self._changed.wait(0.02)
        return result

    def reply(self):
        """The bot's next message that has not been read yet."""
        self.wait(lambda: len(self.shown) > self._read)
        self._read += 1
        return self.shown[self._read - 1]

    def ask(self, text=None, **content):
        self.say(text, **content)
        return self.reply()

    def turn_page(self, shown, label):
        """Presses a button that rewrites its own message, and waits until it has."""
        edits = len(self.called("editMessageText"))
        self.press(shown, label)
        self.wait(lambda: len(self.called("editMessageText")) > edits)
        return shown

    def called(self, method):
        return [call for call in self.calls if call.method == method]

    @property
    def unread(self):
        return self.shown[self._read :]

    @property
    def unconfirmed(self):
        return list(self._pending)

    def fail(self, method, *faults):
        """The next calls of `method` get these faults: an HTTP status, a Refused or DROP."""
        with self._changed:
            self._faults[method].extend(faults)

    # The server's side

    def serve(self, token, method, params):
        with self._changed:
            call = Call(method, params)
            self.calls.append(call)
            self._changed.notify_all()
            if token != TOKEN:
                raise Refused(401, "Unauthorized")
            if method in self.unsupported or not hasattr(self, f"_{method}"):
                raise Refused(404, "Not Found")
            queued = self._faults[method]
            if fault := queued.popleft() if queued else self.chaos(method):
                if fault == DROP:
                    raise ConnectionAbortedError
                raise fault if isinstance(fault, Refused) else Refused(fault)
            if params.get("message_thread_id") in self.deleted_topics:
                raise Refused(400, "Bad Request: message thread not found")
            call.result = getattr(self, f"_{method}")(**params)
            return call.result

    def download(self, path):
        return self._files[path]

    def _getMe(self):
        return BOT

    def _getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        self._pending = [update for update in self._pending if update["update_id"] >= offset]
        self._poll += 1
        poll, again = self._poll, self._faults["redeliver"]
        self._changed.notify_all()
        self._changed.wait_for(lambda: self._pending or again or self._poll != poll, timeout)
        if self._poll != poll:
            raise Refused(409, "Conflict: terminated by other getUpdates request")
        if again:
            return [again.popleft()]
        self._pending = [update for update in self._pending if update["update_id"] >= offset]
        return self._pending[:limit]

    def _sendMessage(self, chat_id, text, entities=(), reply_markup=None, **options):
        _check_text(text, entities)
        keyboard, topic = _keyboard(reply_markup), options.get("message_thread_id")
        self.shown.append(Shown(next(self._ids), chat_id, text, entities, keyboard, topic=topic))
        return self._as_message(self.shown[-1])

    def _sendPhoto(self, photo, **rest):
        return self._sendDocument(document=photo, **rest)

    def _sendDocument(self, chat_id, document, message_thread_id=None, **_):
        if len(document) > 50 * 2**20:
            raise Refused(413, "Request Entity Too Large")
        self.shown.append(Shown(next(self._ids), chat_id, "", [], [], document, message_thread_id))
        return self._as_message(self.shown[-1])

    def _sendMessageDraft(self, chat_id, draft_id, text="", entities=(), **_):
        self._count_progress()
        if not draft_id:
            raise Refused(400, "Bad Request: RANDOM_ID_INVALID")
        _check_text(text or "…", entities)
        return True

    def _editMessageText(self, message_id, text, entities=(), reply_markup=None, **_):
        _check_text(text, entities)
        shown, keyboard = self._find(message_id), _keyboard(reply_markup)
        if (shown.text, shown.keyboard) == (text, keyboard):
            raise Refused(400, "Bad Request: message is not modified")
        shown.text, shown.entities, shown.keyboard = text, entities, keyboard
        return self._as_message(shown)

    def _editMessageReplyMarkup(self, chat_id, message_id, reply_markup=None):
        self._find(message_id).keyboard = _keyboard(reply_markup)
        return self._as_message(self._find(message_id))

    def _deleteMessage(self, chat_id, message_id):
        position = self.shown.index(self._find(message_id))
        del self.shown[position]
        self._read -= position < self._read
        return True

    def _getFile(self, file_id):
        if len(self._files[file_id]) > 20 * 2**20:
            raise Refused(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": file_id}

    def _answerCallbackQuery(self, callback_query_id, text=""):
        if len(text) > 200:
            raise Refused(400, "Bad Request: MESSAGE_TOO_LONG")
        return True

    def _setMyCommands(self, commands, **_):
        if not all(entry["command"].islower() and entry["description"] for entry in commands):
            raise Refused(400, "Bad Request: BOT_COMMAND_INVALID")
        return True

    def _sendChatAction(self, chat_id, action, message_thread_id=None):
        self._count_progress()
        return True

    def _count_progress(self):
        now = time.monotonic()
        for calls, seconds in PROGRESS_LIMITS:
            if sum(now - then < seconds for then in self._progress) >= calls:
                self.flooded += 1
                raise Refused(429, "Too Many Requests: retry after 3", retry_after=3)
        self._progress.append(now)

    def _leaveChat(self, chat_id):
        return True

    def _find(self, message_id):
        for shown in self.shown:
            if shown.id == message_id:
                return shown
        raise Refused(400, "Bad Request: message to edit not found")

    def _as_message(self, shown):
        message = {"message_id": shown.id, "date": int(self.clock()), "chat": chat(shown.chat)}
        if shown.topic:
            message |= {"message_thread_id": shown.topic, "is_topic_message": True}
        return {**message, "from": BOT, "text": shown.text}


def _check_text(text, entities):
    if not text.strip():
        raise Refused(400, "Bad Request: message text is empty")
    if units(text) > 4096:
        raise Refused(400, "Bad Request: message is too long")
    if len(entities) > 100:
        raise Refused(400, "Bad Request: ENTITIES_TOO_LONG")
    if not all(0 <= e["offset"] < e["offset"] + e["length"] <= units(text) for e in entities):
        raise Refused(400, "Bad Request: can't parse entities")


def _keyboard(markup):
    rows = (markup or {}).get("inline_keyboard", [])
    buttons = [button for row in rows for button in row]
    if len(buttons) > 100 or any(len(row) > 8 for row in rows):
        raise Refused(400, "Bad Request: reply markup is too long")
    if not all(b["text"] and 1 <= len(b["callback_data"].encode()) <= 64 for b in buttons):
        raise Refused(400, "Bad Request: BUTTON_DATA_INVALID")
    return rows
