"""The command line: arguments in, text out."""

from dormouse.cli.app import main
