"""The result types."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas

Box = tuple[float, float, float, float]
"""Left, top, right, bottom: pixels in an image, points in a PDF."""

BlockKind = Literal["title", "heading", "paragraph", "caption", "cell"]
Table = Literal["compounds", "mentions", "structures"]


class _Result:
    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values that `json.dumps` takes."""
        return {name: _plain(value) for name, value in vars(self).items() if name != "image"}


def _plain(value: object) -> object:
    if type(value) is tuple:
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, _Result) else value


@dataclass(frozen=True, kw_only=True)
class Mention(_Result):
    """A chemical that is named in a text. `source[start:end] == text` always holds."""

    text: str
    start: int
    end: int
    name: str
    """`text` without line breaks and invisible characters."""
    kind: str
    """systematic, trivial, formula, abbreviation, family, identifier or multiple."""
    confidence: float
    long_form: str | None = None
    smiles: str | None = None
    inchikey: str | None = None
    formula: str | None = None
    page: int | None = None
    boxes: tuple[Box, ...] = ()
    """One for each line that the mention stands on in a PDF."""

    def _repr_html_(self) -> str:
        from chemner.output.report import mention_html

        return mention_html(self)


@dataclass(frozen=True, kw_only=True)
class Structure(_Result):
    """A drawn chemical. One that could not be read has `smiles=None` and a `problem`."""

    smiles: str | None = None
    """RDKit-canonical, with groups expanded and R-groups as `*`."""
    fg_smiles: str | None = None
    """With groups and R-labels as they are drawn."""
    confidence: float = 0.0
    inchikey: str | None = None
    formula: str | None = None
    label: str | None = None
    is_markush: bool = False
    page: int | None = None
    box: Box
    figure: str | None = None
    problem: str | None = None
    molblock: str | None = None
    image: bytes | None = field(default=None, repr=False, compare=False)
    """From `extract`: the drawing as a PNG, for reports. `to_dict` leaves it out."""

    def _repr_svg_(self) -> str | None:
        from chemner.chemistry.depiction import molecule_svg

        return molecule_svg(self.smiles, self.molblock)


@dataclass(frozen=True, kw_only=True)
class Compound(_Result):
    """One chemical of a document, with every place where it is named or drawn."""

    names: tuple[str, ...]
    labels: tuple[str, ...]
    smiles: str | None
    inchikey: str | None
    formula: str | None
    confidence: float
    mentions: tuple[Mention, ...]
    structures: tuple[Structure, ...]
    conflicts: tuple[str, ...] = ()

    def _repr_svg_(self) -> str | None:
        from chemner.chemistry.depiction import molecule_svg

        return molecule_svg(self.smiles)


@dataclass(frozen=True, kw_only=True)
class Block(_Result):
    start: int
    end: int
    kind: BlockKind
    page: int | None = None


@dataclass(frozen=True, kw_only=True)
class Extraction(_Result):
    source: str
    text: str = ""
    """What the offsets of blocks and mentions refer to."""
    blocks: tuple[Block, ...] = ()
    mentions: tuple[Mention, ...] = ()
    structures: tuple[Structure, ...] = ()
    compounds: tuple[Compound, ...] = ()
    warnings: tuple[str, ...] = ()

    def to_dataframe(self, table: Table = "compounds") -> "pandas.DataFrame":
        from chemner.output.tables import to_dataframe

        return to_dataframe([self], table)

    def _repr_html_(self) -> str:
        from chemner.output.report import notebook_html

        return notebook_html(self)
