"""Joining a document's mentions and drawings into compounds."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from chemner.chemistry.identity import is_small_part
from chemner.results import Compound, Mention, Structure
from chemner.text.normalise import display_name, normalise

_NUMBER = r"(?:\d{1,3}[a-z]{0,2}'?|[IVX]{1,4}[a-z]?)"
_CODE = r"(?:[A-Z]{1,6}[-‐]\s?){1,2}\d{1,5}[a-z]?|[A-QS-W]\d{1,3}[a-z]?"
_LABEL = rf"(?:{_CODE}|{_NUMBER})"
_NOUN = r"(?i:compounds?|intermediates?|examples?|products?|cpd\.?)"
_AFTER_NAME = re.compile(
    rf"\s\((?:{_NOUN}\s)?({_LABEL})(?:\)|[,;]\s)|\s(\d{{1,3}}[a-z]?)(?=\s\(\d|[.,:;]\s|\s(?:was|is)\s)"
)
_BEFORE_NAME = re.compile(
    rf"{_NOUN}\s\(?({_LABEL})\)?(?:[:.]\s+|\s\(|\s*\n\s*)(?:(?:Synthesis|Preparation) of\s)?$"
)
_REFERENCE = re.compile(rf"{_NOUN}\s\(?({_LABEL})(?![\w'-])")
_FURTHER = re.compile(
    rf"(?:,\s|,?\s(?:and|or)\s)({_LABEL})(?![\w'-])(?!\.\d|\s?(?:[mµ]?[gLM]|mmol|%|°))"
)
_UNITS = re.compile(r"\d+(?:[gLhs]|mg|ml|mm|nm|kg|eq)")
_SHORTEST_NUMBERED_NAME = 9


@dataclass
class _Group:
    mentions: list[Mention] = field(default_factory=list)
    structures: list[Structure] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    @property
    def best(self) -> Mention | Structure:
        """The member that says most about what the compound is."""
        members: list[Mention | Structure] = [*self.mentions, *self.structures]
        return max(
            members, key=lambda m: (bool(m.inchikey), bool(m.smiles), bool(m.formula), m.confidence)
        )

    def absorb(self, other: "_Group") -> None:
        self.mentions += other.mentions
        self.structures += other.structures
        self.labels += other.labels
        self.conflicts += other.conflicts


def label_mentions(
    text: str, mentions: list[Mention], structures: list[Structure]
) -> list[Mention]:
    """The places, such as "compound 3a", that refer to a labelled name or drawing."""
    known = {label for _, label in _defined_labels(text, mentions)} | {s.label for s in structures}
    ends = [mention.end for mention in mentions]
    found = []
    for reference in _REFERENCE.finditer(text):
        match: re.Match[str] | None = reference
        is_plural = reference[0].split()[0].endswith("s")
        while match:
            start, end = match.span(1)
            following = bisect_right(ends, start)
            is_free = following == len(ends) or mentions[following].start >= end
            if is_free and (name := display_name(match[1])) in known:
                found.append(
                    Mention(
                        text=match[1],
                        start=start,
                        end=end,
                        name=name,
                        kind="identifier",
                        confidence=0.9,
                    )
                )
            match = _FURTHER.match(text, match.end()) if is_plural else None
    return found


def link_compounds(
    text: str, mentions: list[Mention], structures: list[Structure]
) -> list[Compound]:
    """Join by InChIKey, by abbreviation and by label. Families make no compound."""
    groups: dict[str, _Group] = defaultdict(_Group)
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        kinds[_name_key(mention.name)][mention.kind] += 1
    for mention in mentions:
        usual = kinds.get(_name_key(mention.long_form or mention.name), Counter([mention.kind]))
        if mention.inchikey or usual.most_common(1)[0][0] not in ("family", "multiple"):
            groups[_key(mention)].mentions.append(mention)
    for number, structure in enumerate(structures):
        same_scaffold = (
            structure.fg_smiles
            and not structure.problem
            and f"{structure.fg_smiles} {structure.label}"
        )
        groups[structure.inchikey or same_scaffold or f"drawing {number}"].structures.append(
            structure
        )
    _join_inorganic_formulae(groups)
    _join_labels(groups, text, mentions)
    compounds = [_compound(group) for group in groups.values()]
    return sorted(compounds, key=lambda c: c.mentions[0].start if c.mentions else len(text))


def _name_key(name: str) -> str:
    """Capitals matter in a formula or an abbreviation, but not in a word."""
    plain = normalise(name).text
    return f"name {plain.lower() if re.search('[a-z]{4}', plain) else plain}"


def _key(mention: Mention) -> str:
    # Organic isomers share a formula, so only other formulae identify a compound.
    if mention.formula and not mention.inchikey and not _is_organic(mention.formula):
        return f"formula {mention.formula}"
    return mention.inchikey or _name_key(mention.long_form or mention.name)


def _is_organic(formula: str) -> bool:
    return re.match(r"C(?:[2-9]|1\d)\d*(?:H|$)|CH[3-9]", formula) is not None


def _join_inorganic_formulae(groups: dict[str, _Group]) -> None:
    owners = defaultdict(list)
    for group in groups.values():
        if group.best.inchikey:
            owners[f"formula {group.best.formula}"].append(group)
    for key, (owner, *rivals) in owners.items():
        if key in groups and not rivals:
            owner.absorb(groups.pop(key))


def _defined_labels(text: str, mentions: list[Mention]) -> Iterator[tuple[Mention, str]]:
    for mention in mentions:
        if mention.kind in ("formula", "multiple", "identifier"):
            continue
        after = _AFTER_NAME.match(text, mention.end)
        before = _BEFORE_NAME.search(text, max(0, mention.start - 60), mention.start)
        label = (after and (after[1] or after[2])) or (before and before[1])
        # After a short name, a Roman numeral is an oxidation state, and a bare number anything.
        is_weak = after and (after[2] or re.fullmatch("[IVX]+", after[1]))
        if (
            label
            and not _UNITS.fullmatch(label)
            and not (is_weak and len(mention.name) <= _SHORTEST_NUMBERED_NAME)
        ):
            yield mention, display_name(label)


def _join_labels(groups: dict[str, _Group], text: str, mentions: list[Mention]) -> None:
    key_of = {mention.start: key for key, group in groups.items() for mention in group.mentions}
    claims: dict[str, dict[str, None]] = defaultdict(dict)
    for mention, label in _defined_labels(text, mentions):
        if mention.start in key_of:
            claims[label][key_of[mention.start]] = None
    for key, group in groups.items():
        for structure in group.structures:
            if structure.label:
                claims[structure.label][key] = None
    joined: dict[str, str] = {}

    def current(key: str) -> str:
        while key in joined:
            key = joined[key]
        return key

    for label, claimed in claims.items():
        keys = list(dict.fromkeys(map(current, claimed)))
        keys = [k for k in keys if not any(_is_part(groups[k], groups[other]) for other in keys)]
        known = [key for key in keys if groups[key].best.smiles]
        unknown = [key for key in keys if key not in known]
        for key in keys:
            groups[key].labels.append(label)
        if len(known) > 1:
            _record_conflict(label, [groups[key] for key in known])
        elif len(unknown) <= 1:
            # Several unresolved names with one number are more likely citing one reference.
            owner, *others = dict.fromkeys([*known, *unknown, current(_name_key(label))])
            for key in (key for key in others if key in groups):
                groups[owner].absorb(groups.pop(key))
                joined[key] = owner


def _is_part(named: _Group, whole: _Group) -> bool:
    """Authors write "the piperidine (28)" for a compound that only holds a piperidine."""
    return not named.structures and is_small_part(named.best.smiles, whole.best.smiles)


def _record_conflict(label: str, rivals: list[_Group]) -> None:
    def describe(group: _Group) -> str:
        if any(structure.label == label for structure in group.structures):
            return f"drawn as {group.best.smiles}"
        return f"named {group.mentions[0].name} ({group.best.smiles})"

    for group in rivals:
        group.conflicts.append(f"{label} is {' but '.join(map(describe, rivals))}")


def _compound(group: _Group) -> Compound:
    best = group.best
    mentions = sorted(group.mentions, key=lambda mention: mention.start)
    labels = dict.fromkeys(group.labels)
    names = Counter(mention.name for mention in mentions if mention.name not in labels)
    named = max(
        (m.confidence for m in mentions if m.smiles == best.smiles or m.inchikey), default=0.0
    )
    drawn = max((structure.confidence for structure in group.structures), default=0.0)
    # A name and a drawing that agree are independent witnesses.
    confidence = 1 - (1 - named) * (1 - drawn)
    return Compound(
        names=tuple(name for name, _ in names.most_common()),
        labels=tuple(labels),
        smiles=best.smiles,
        inchikey=best.inchikey,
        formula=best.formula,
        confidence=round(min(confidence, 0.5) if group.conflicts else confidence, 4),
        mentions=tuple(mentions),
        structures=tuple(group.structures),
        conflicts=tuple(group.conflicts),
    )
