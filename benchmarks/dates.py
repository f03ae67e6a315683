"""How often relative dates are made absolute, and whether any comes out wrong.

    python benchmarks/dates.py FILE

Each line of FILE is {"text", "said", "day"}: a sentence, the day on which it was said, and the
day it refers to or null. The sentence is taken as said at noon.
"""

import argparse
import json
import re
import statistics
import time
from datetime import datetime
from pathlib import Path

from dormouse.lang.dates import absolute


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="print every rewritten sentence")
    arguments = parser.parse_args()
    lines = arguments.file.read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]

    right = wrong = 0
    seconds = []
    for case in cases:
        said = datetime.fromisoformat(f"{case['said']}T12:00Z")
        started = time.perf_counter()
        text = absolute(case["text"], said)
        seconds.append(time.perf_counter() - started)
        written = {day for day in re.findall(r"\d{4}-\d\d-\d\d", text) if day not in case["text"]}
        if written - {case["day"]}:
            wrong += 1
            print(f"wrong   {case['text']} -> {text}")
        elif written:
            right += 1
            if arguments.show:
                print(f"right   {text}")
        elif case["day"]:
            print(f"missed  {case['text']}")

    dated = sum(1 for case in cases if case["day"])
    print(f"{right} of {dated} days right ({right / max(dated, 1):.1%})")
    print(f"{wrong} wrong dates in {len(cases)} sentences")
    print(f"{statistics.median(seconds) * 1e6:.0f} µs a sentence at the median")


if __name__ == "__main__":
    main()
