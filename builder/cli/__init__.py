"""The command line. typer and rich are used here only."""
