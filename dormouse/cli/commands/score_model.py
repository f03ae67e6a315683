import typer

from dormouse.cli.shell import Json, emit_json, open_home, progress, say

commands = typer.Typer()


@commands.command("score-model")
def score_model(ctx: typer.Context, as_json: Json = False) -> None:
    """Score your dream model on a made-up story. Your memory is neither read nor changed."""
    from dormouse.assistant.admin.scoring import score_model

    with open_home(ctx) as home:
        with progress("Dreaming") as advance:
            score = score_model(home, progress=advance)
        if as_json:
            emit_json(score)
        else:
            say("\n".join(score.lines()))
