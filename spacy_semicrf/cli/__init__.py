"""The `spacy semicrf` commands.

Every spaCy command imports this package, so commands import what they need when run.
"""

import typer
from spacy.cli import app

from .convert import convert
from .init import init

semicrf_app = typer.Typer(
    name="semicrf", help="Prepare data and configs for semi-Markov CRFs.", no_args_is_help=True
)
semicrf_app.command("init")(init)
semicrf_app.command("convert")(convert)
app.add_typer(semicrf_app)
