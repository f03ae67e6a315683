"""The page's size, and the CPU time of building it, with 1,000 facts and with 10,000."""

import random
import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from dormouse.home import Home
from dormouse.memory import Message, layout, message_id
from dormouse.memory.formats.fact import Fact, Source, write_bullet
from dormouse.view import page

NOW = datetime(2026, 3, 2, tzinfo=UTC)
DOINGS = ["is learning about", "wants to read up on", "gave a talk on", "is tired of", "collects"]
THINGS = ["old maps", "beekeeping", "sourdough", "sea kayaks", "chamber music", "tax law", "ferns"]
PLACES = ["Ghent", "Tartu", "Porto", "Leeds", "Graz", "Lyon", "Turku"]
SYLLABLES = ["an", "bel", "cor", "da", "el", "fi", "gus", "ha", "is", "jo", "ka", "lu", "mi", "no"]


def fill(home, count):
    """Ten facts a day and 25 a person. Each has its own message, and one in 200 has a secret."""
    chance, notes, messages = random.Random(1), {}, []
    names = ["".join(chance.choices(SYLLABLES, k=4)).title() for _ in range(count // 25)]
    for number in range(count):
        place = layout.person(name := chance.choice(names))
        text = f"{name} {chance.choice(DOINGS)} {chance.choice(THINGS)} in {chance.choice(PLACES)}"
        said = (
            f"had lunch with {chance.choice(names)} today and apparently {text.lower()}, who knew"
        )
        said += "" if number % 200 else f". the door code there is {chance.randint(10**5, 10**6)}"
        at = NOW - timedelta(hours=2.4 * (count - number))
        messages.append(message := Message(message_id(number), "chat", at, "Ines", "owner", said))
        fact = Fact(
            f"f{number:012x}", text, place.path, said=at.date(), sources=(Source.of(message),)
        )
        notes.setdefault(place, []).append(f"- {write_bullet(fact)}\n")
    home.memory.journal.add(messages)
    for place, bullets in notes.items():
        home.memory.tree.write(place.path, (place.skeleton() + "".join(bullets)).encode())


def built(folder):
    with closing(Home.at(folder, NOW)) as home:
        started = time.process_time()
        file = page.write(home)
        return time.process_time() - started, file.read_text("utf-8")


def measure(count):
    """The first build also makes the keyword index, which a home in use has."""
    with TemporaryDirectory() as name:
        with closing(Home.at(folder := Path(name), NOW)) as home:
            fill(home, count)
        first, commands = built(folder)
        with closing(Home.at(folder, NOW)) as home:
            home.configure(telegram_bot_token="1:fictional")
            home.state.set_value("bot username 1", "ines_own_dormouse_bot")
        again, links = built(folder)
    for html in (commands, links):
        assert html.count("<details id=") == len(re.findall("<q>[^<]*, who knew", html)) == count
    sizes = (len(html.encode()) / 1e6 for html in (commands, links))
    print(count, f"facts: first {first:.2f} s, again {again:.2f} s;", end=" ")
    print("{:.2f} MB with commands, {:.2f} MB with links".format(*sizes))
    return first, again


if __name__ == "__main__":
    measure(50)  # so that imports count for neither size
    small, large = measure(1000), measure(10_000)
    print(f"ratio: first {large[0] / small[0]:.1f}, again {large[1] / small[1]:.1f}")
