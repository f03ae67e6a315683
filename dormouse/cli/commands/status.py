"""Whether each part works."""

import typer

from dormouse.cli.shell import Json, Now, open_home, report
from dormouse.errors import DormouseError

commands = typer.Typer()


@commands.command("status")
def check(ctx: typer.Context, now: Now = None, as_json: Json = False) -> None:
    """Check the token, the model, the index and the last dream, and name remedies."""
    from dormouse.assistant.admin import status
    from dormouse.bot import check_token

    with open_home(ctx, now) as home:
        checks = status.status(home, check_token)
    lines = [f"{'ok' if c.ok else '!!'}  {c.name:<9} {c.detail}" for c in checks]
    report(as_json, checks, lines)
    if broken := next((c for c in checks if not c.ok and c.name in status.ESSENTIAL), None):
        raise DormouseError(broken.detail)
