"""Writing results as JSON Lines, CSV, SDF, brat, PubTator or HTML, and reading them back."""

from chemner.output.jsonl import read_jsonl
from chemner.output.tables import to_dataframe
from chemner.output.writing import write

__all__ = ["read_jsonl", "to_dataframe", "write"]
