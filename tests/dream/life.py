"""What the dream tests do to a home, in a few words each."""

import json
from dataclasses import dataclass

from dormouse.home import Home
from dormouse.memory import Message, message_id
from dormouse.notes import dreams
from tests.fakes.provider import Step


@dataclass
class Life:
    home: Home
    clock: object

    def say(self, *texts, origin="owner", at=None):
        """Journal messages a minute apart, and return the last."""
        for text in texts:
            self.clock.advance(minutes=1)
            time, speaker = at or self.home.now(), origin.title()
            message = Message(message_id(), "chat", time, speaker, origin, text)
            self.home.memory.journal.add([message])
        return message

    def sessions(self, count):
        for number in range(count):
            self.clock.advance(minutes=40)
            self.say(f"hello {number}")

    def dream(self, **options):
        """Dream on the next day."""
        self.clock.advance(days=1)
        return dreams.dream(self.home, **options)

    def facts(self, status="current"):
        return [fact for fact in self.home.memory.notes.facts() if fact.status == status]

    def texts(self, status="current"):
        return sorted(fact.text for fact in self.facts(status))

    def waiting(self):
        return [message.text for message in self.home.memory.journal.undreamt()]

    def tree(self):
        """Every byte under memory/."""
        root = self.home.settings.memory_dir
        files = (file for file in root.rglob("*") if file.is_file())
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}

    def notes(self):
        apart = (".dormouse/", "episodic/", "MEMORY.md")
        return {path: data for path, data in self.tree().items() if not path.startswith(apart)}


def shown(request):
    """The items of a dream's prompt that have an id, as {text: id}."""
    items = (json.loads(line) for line in request.last.splitlines() if line.startswith("{"))
    return {item["text"]: item["id"] for item in items if "id" in item}


def finds(*facts, **more):
    """A model's answer. Messages and facts on file are named by their words."""

    def answer(request):
        ids = shown(request)

        def id_of(words):
            return next((id for text, id in reversed(ids.items()) if words in text), "m999")

        found = [
            {
                "about": "owner",
                **fact,
                "message": id_of(fact.get("message", fact["quote"])),
                "replaces": [id_of(words) for words in fact.get("replaces", ())],
            }
            for fact in facts
        ]
        merges = [
            {"keep": ids[keep], "repeats": [ids[repeat]]} for keep, repeat in more.get("merges", ())
        ]
        return Step(data={"facts": found, "merges": merges})

    return answer
