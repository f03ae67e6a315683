"""Arithmetic on numbers and days, so that the model need not do any."""

import ast
import math
import operator
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from simpleeval import InvalidExpression, SimpleEval

from dormouse.chat.exchange import Exchange
from dormouse.chat.tools.tool import tool
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError

_LONGEST = 500
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: float(a) * float(b),  # never a text repeated, or a huge integer
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: math.fmod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}
_FUNCTIONS = {
    "round": lambda number, places=0: round(float(number), places),
    "abs": abs,
    "min": min,
    "max": max,
    "sqrt": math.sqrt,
    "date": date.fromisoformat,
    "days": lambda count: timedelta(days=count),
    "weeks": lambda count: timedelta(weeks=count),
    "months": lambda count: relativedelta(months=count),
    "years": lambda count: relativedelta(years=count),
}


@tool(Effect.READS)
def calculate(turn: Exchange, expression: str) -> str:
    """Do arithmetic: 240*0.15, date('2026-12-25')-today, today+weeks(6). Also days, months, years.

    Args:
        expression: In Python's notation.
    """
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, {"today": turn.home.now().date()}, {})
    try:
        if len(expression) > _LONGEST:
            raise ValueError("it is too long")
        match evaluator.eval(expression):
            case date() as day:
                return f"{day:%A} {day}"
            case timedelta() as span:
                return f"{span / timedelta(1):.12g} days"
            case int() | float() as number:
                return f"{number:.14g}"
        raise ValueError("the result is no number or day")
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError, ValueError) as error:
        raise RefusedError(f"That cannot be calculated: {error}") from None
