"""A dream, from start to finish."""

from dormouse.dream.approval import resume
from dormouse.dream.consolidate import Stop, batch_room, consolidate
from dormouse.dream.gather import gather
from dormouse.dream.inputs import DreamContext
from dormouse.dream.orient import orient
from dormouse.dream.propose import records
from dormouse.dream.prune import prune
from dormouse.dream.writer import BatchWriter
from dormouse.llm import Allowance


def dream(context: DreamContext, writer: BatchWriter, allowance: Allowance) -> Stop | None:
    """Run the four phases. Returns why messages were left for the next dream, if any were."""
    memory, model = context.memory, context.model
    waiting = resume(context, writer, memory.journal.undreamt())

    records.catch_up(context, writer, waiting)
    overview = orient(context, writer.known)
    batches = gather(memory, waiting, batch_room(model))
    stop = consolidate(context, writer, batches, overview, allowance)
    prune(context, writer, waiting, allowance)
    return stop
