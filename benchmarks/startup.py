"""How long the quick commands take, against `python -c "import typer"` in the same run.

Each figure is the median CPU time of a new process, with byte-code cached.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 9
YARDSTICK = "import typer"


def cpu_seconds(arguments: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    runs = {YARDSTICK: ["-c", YARDSTICK]}
    runs |= {command: ["-m", "dormouse", command] for command in ("--help", "todo", "facts")}
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "DORMOUSE_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        for setup in (["remember", "The boat is at berth 12"], ["todo", "oil the oars"]):
            cpu_seconds(["-m", "dormouse", *setup], environment)
        rounds = [
            {name: cpu_seconds(arguments, environment) for name, arguments in runs.items()}
            for _ in range(ROUNDS)
        ]
    medians = {name: statistics.median(one[name] for one in rounds) for name in runs}
    for name, seconds in medians.items():
        print(f"{name:<13} {1000 * seconds:4.0f} ms  {seconds / medians[YARDSTICK]:.1f} times")


if __name__ == "__main__":
    main()
