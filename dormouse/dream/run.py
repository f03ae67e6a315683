"""A dream, from start to finish."""

from dormouse.dream.approval import resume
from dormouse.dream.consolidate import Stop, batch_room, consolidate
from dormouse.dream.gather import gather
from dormouse.dream.orient import orient
from dormouse.dream.prune import prune
from dormouse.dream.writer import BatchWriter
from dormouse.llm import Allowance


def dream(desk: BatchWriter, allowance: Allowance) -> Stop | None:
    """Run the four phases. Returns why messages were left for the next dream, if any were."""
    memory, model = desk.dreamer.memory, desk.dreamer.model
    waiting = resume(desk, memory.journal.undreamt())

    bearings = orient(desk)
    batches = gather(memory, waiting, batch_room(model))
    stop = consolidate(batches, desk, bearings, allowance)
    prune(desk, waiting, allowance)
    return stop
