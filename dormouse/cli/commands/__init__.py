"""One module per topic. Each has `commands`, a Typer that the application picks up."""
