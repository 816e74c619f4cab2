"""The examples in the docs."""

import re

from making import ROOT


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return "\n".join(found)
