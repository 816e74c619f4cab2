"""The command line. Each command imports only what it uses, so that `chemner tag` starts fast."""

import io
import os
import sys

import click

from chemner import __version__
from chemner.cli import data, finding, models
from chemner.errors import ChemnerError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def commands() -> None:
    """Find the chemicals in papers and patents, whether they are written or drawn."""


for command in (
    finding.tag,
    finding.recognize,
    finding.extract,
    finding.serve,
    models.evaluate,
    models.train,
    models.convert,
    data.data,
):
    commands.add_command(command)


def main() -> None:
    # The work is spread over inputs, so idle threads of the numerical libraries only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A console or a pipe may have an encoding without Greek letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        commands(prog_name="chemner")
    except ChemnerError as error:
        finding.complain(error)
        sys.exit(1)
    except OSError as error:
        finding.complain(ChemnerError(f"{error.filename or 'error'}: {error.strerror or error}"))
        sys.exit(1)
