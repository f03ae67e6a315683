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
from dormouse.llm.ledger import Allowance, Ledger, MonthlySpend, Spend
from dormouse.llm.model import Model, Reply, Turn, example, read_only
from dormouse.llm.opening import open_model
from dormouse.llm.prices import Price
from dormouse.llm.speech import transcribe

__all__ = [
    "Allowance",
    "CannotSee",
    "CutOff",
    "Ledger",
    "Model",
    "ModelError",
    "MonthlySpend",
    "OverBudget",
    "Price",
    "Reply",
    "Spend",
    "TooSlow",
    "Turn",
    "Unpriced",
    "WrongForm",
    "example",
    "open_model",
    "read_only",
    "transcribe",
]
