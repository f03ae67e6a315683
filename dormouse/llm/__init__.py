"""Language models behind one synchronous interface, and the ledger that caps what they cost."""

from dormouse.llm.errors import (
    CannotSee,
    CutOff,
    ModelError,
    OverBudget,
    TooSlow,
    Unpriced,
    WrongForm,
)
from dormouse.llm.ledger import Allowance, Ledger, MonthlySpend, Spend, keep_provider
from dormouse.llm.model import Model, Reply, Turn, example, nothing_to_report, read_only
from dormouse.llm.prices import Price
from dormouse.llm.served import open_model
from dormouse.llm.speech import transcribe
