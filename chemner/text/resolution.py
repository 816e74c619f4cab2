"""Giving mentions their structures."""

from dataclasses import replace

from chemner.chemistry.identity import Identity
from chemner.chemistry.names import identify
from chemner.results import Mention
from chemner.text.normalise import normalise


def resolve_mentions(mentions: list[Mention]) -> list[Mention]:
    kinds: dict[str, list[str]] = {}
    for mention in mentions:
        kinds.setdefault(mention.name, []).append(mention.kind)
    identities: dict[tuple[str, str | None], Identity] = {}

    def by_name(name: str) -> Identity:
        # One name has one meaning in a text, whatever kind each of its mentions was given.
        seen = kinds.get(name, ["family"])
        return identify(normalise(name).text, max(seen, key=seen.count))

    for mention in mentions:
        key = mention.name, mention.long_form
        if key not in identities:
            identities[key] = by_name(mention.long_form or mention.name)
    return [replace(m, **identities[m.name, m.long_form]._asdict()) for m in mentions]
