"""A total over 100,000 records against one recall, in the same home and process."""

import random
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from dormouse import settings
from dormouse.home import Home
from dormouse.memory import layout
from dormouse.notes.messages import hear

RECORDS = 100_000
THINGS = ["coffee", "lunch", "aldi", "petrol", "taxi", "cinema", "dinner", "rent", "vet", "books"]


def write_records(folder):
    chance, months = random.Random(1), {}
    for number in range(RECORDS):
        day = date(2016, 1, 1) + timedelta(number * 3650 // RECORDS)
        row = f"{chance.choice(THINGS)} | {chance.uniform(1, 80):.2f} GBP"
        source = f"[source](../episodic/{day}.md#^m{number:012x})"
        months.setdefault(layout.tally(day), []).append(
            f"- {day}: {row} · {source} ^f{number:012x}"
        )
    (folder / "tallies").mkdir(parents=True)
    for place, rows in months.items():
        (folder / place.path).write_text("\n".join([place.skeleton(), *rows, ""]), "utf-8")


def cpu_ms(work, times=30):
    spent = []
    for number in range(times):
        started = time.process_time()
        work(number)
        spent.append(1000 * (time.process_time() - started))
    return median(spent)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        home, now = Home(settings.load(Path(folder))), datetime.now(UTC)
        for number in range(200):
            hear(home, f"We talked about the {THINGS[number % 10]} and trip number {number}")
        home.recall.sync()
        book = home.recall.tallies

        def recall(number):
            home.recall.recall(f"what did we say about trip {number}?", now, wait=True)

        alone = cpu_ms(recall)
        write_records(home.settings.memory_dir)
        first = cpu_ms(lambda _: book.table(), 1)
        beside = cpu_ms(lambda number: recall(100 + number))
        print(f"recall {alone:.1f} ms; beside the records {beside:.1f}; first reading {first:.0f}")
        for words in ("", "food", "petrol"):
            total = cpu_ms(lambda _, words=words: book.select(words).summary())
            print(
                f"{book.select(words).count} records: {total:.1f} ms, {total / alone:.2f} recalls"
            )
        home.close()
