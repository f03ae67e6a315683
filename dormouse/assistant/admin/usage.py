"""What the models have cost this month, and raising the ceiling."""

from dormouse.assistant.home import Home
from dormouse.llm import MonthlySpend, Spend

RAISE_USD = 10.0


def usage(home: Home) -> MonthlySpend:
    return home.ledger.statement()


def raise_ceiling(home: Home, usd: float = RAISE_USD) -> MonthlySpend:
    """Raise the ceiling for this month only, so that one tap cannot raise every later bill."""
    home.ledger.raise_ceiling(usd)
    return usage(home)


def describe(statement: MonthlySpend) -> list[str]:
    """The statement in plain lines, the same for the chat and the terminal."""
    lines = [
        f"{statement.month}: {_dollars(statement.spent_usd)} of {_dollars(statement.ceiling_usd)} "
        f"spent, {_dollars(statement.today_usd)} of it today.",
        *map(_line, statement.lines),
    ]
    if statement.unconfirmed_usd:
        lines.append(
            f"{_dollars(statement.unconfirmed_usd)} is counted at its worst case, because its real "
            "cost was never reported. The bill may be lower."
        )
    if statement.dreams_paused:
        lines.append("Paid dreams are paused until next month, or until the ceiling is raised.")
    else:
        lines.append(f"One dream may spend up to {_dollars(statement.dream_cap_usd)}.")
    return lines


def _line(spend: Spend) -> str:
    if spend.purpose == "carried":
        return f"Carried over from a lost database: {_dollars(spend.usd)}"
    return (
        f"{spend.purpose.capitalize()} with {spend.model}: {_dollars(spend.usd)} for "
        f"{spend.requests:,} request{'s' * (spend.requests != 1)} "
        f"({spend.input_tokens:,} tokens in, {spend.output_tokens:,} out)"
    )


def _dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"
