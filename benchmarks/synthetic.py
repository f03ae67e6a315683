"""A made-up memory of any size for the benchmarks of speed and scale, the same on every run.

    python benchmarks/synthetic.py FOLDER [--messages 10000 100000]

Messages are drawn from 2,000 different ones. Repeats share their embedding, which shortens the
set-up; every one is still a line of the journal and a row of the index.
"""

import argparse
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dormouse import settings
from dormouse.home import Home
from dormouse.memory import Message, changes, layout, message_id

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
"""The morning after the last message."""
A_DAY = 40

PEOPLE = "Anouk Bertil Chidi Dagny Emeka Farah Gunnar Hana Idris Jolanta Kenji Leda".split()  # noqa: SIM905
PROJECTS = ["Heron", "Juniper", "Lantern", "Marlin", "Nutmeg", "Osprey"]
_PLACES = "Porto Tartu Ghent Leeds Graz Turku Split Nantes Bergen Brno".split()  # noqa: SIM905
_THINGS = """
    bicycle violin allotment boiler passport mortgage kayak telescope sofa laptop tent piano
    greenhouse camera dishwasher bookshelf aquarium van loom kiln
""".split()  # noqa: SIM905
_SAID = [
    "I met {person} in {place} yesterday and we talked about the {thing} for an hour.",
    "The {project} budget went up to {number} euros, so {person} wants a new plan by Friday.",
    "I finally had the {thing} repaired. It cost {number} euros and took two weeks.",
    "{person} is thinking of moving to {place}, mostly because of the new job.",
    "We decided to postpone {project} until {person} is back from {place}.",
    "Could you help me compare prices for a second-hand {thing}? About {number} euros at most.",
    "ugh, the {thing} is acting up again and {person} says it can't be fixed",
    "I booked the train to {place} for the weekend, seat {number}.",
]
_REPLIED = [
    "That makes sense. With a {thing}, check the warranty first, then ask for two quotes.",
    "Noted. It may be worth asking {person} how that affects {project}.",
    "{place} is pleasant at this time of year. Shall I draft a short packing list?",
]
_ASKED = [
    "What did {person} say about the {thing}?",
    "When was I last in {place}?",
    "How much did the {thing} cost to repair?",
    "where are we with {project}",
    "What are all the things I did with {person} last March?",
]


def sentences(forms: list[str], count: int, seed: int) -> list[str]:
    pick = random.Random(seed).choice
    choices = {"person": PEOPLE, "project": PROJECTS, "place": _PLACES, "thing": _THINGS}
    choices["number"] = [str(number) for number in range(20, 900, 5)]
    return [pick(forms).format(**{k: pick(v) for k, v in choices.items()}) for _ in range(count)]


def questions(count: int) -> list[str]:
    return sentences(_ASKED, count, seed=3)


def messages(count: int) -> Iterator[Message]:
    """The owner and the assistant in turn, in two sessions a day."""
    pick = random.Random(4).choice
    said, replied = sentences(_SAID, 1700, seed=1), sentences(_REPLIED, 300, seed=2)
    first = NOW - timedelta(days=-(-count // A_DAY))
    for n in range(count):
        day, turn = divmod(n, A_DAY)
        time = first + timedelta(day, hours=8 * (2 * turn // A_DAY), minutes=turn)
        if n % 2:
            yield Message(message_id(n), "chat", time, "Dormouse", "assistant", pick(replied))
        else:
            yield Message(message_id(n), "chat", time, "Owner", "owner", pick(said))


def home_with(count: int, homes: Path) -> Path:
    """A home under `homes`, indexed and with nothing left to dream. It is made only once."""
    folder = homes / f"synthetic-{count}"
    if not (folder / "complete").exists():
        home = Home(settings.load(folder, {}), lambda: NOW)
        home.configure(timezone="UTC")
        said = list(messages(count))
        home.memory.journal.add(said)
        places = [*map(layout.person, PEOPLE), *(layout.topic("project", p) for p in PROJECTS)]
        facts = [
            changes.add(place, message.text, [changes.Evidence.of(message)])
            for place in places
            for message in [m for m in said[:2000:2] if place.name in m.text][:20]
        ]
        home.memory.apply(facts, "dream", NOW, dreamt=said)
        home.recall.sync()
        home.close()
        (folder / "complete").touch()
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    for size in options.messages:
        print(home_with(size, options.homes), flush=True)
