import io

import pytest
from making import PAPER

import chemner


@pytest.fixture(scope="session")
def paper():
    return chemner.extract(PAPER)


@pytest.fixture(scope="session")
def hostile():
    """An extraction whose text, names and source would be harmful if they were not kept as text."""
    text = '=HYPERLINK("x") <script>window.hacked = 1</script> '
    text += "<img src=x onerror=window.hacked=1>\n$$$$ ethanol"
    terms = ['=HYPERLINK("x")', "<script>window.hacked = 1</script>"]
    extractor = chemner.Extractor(chemner.Tagger(always=terms))
    source = io.BytesIO(text.encode())
    source.name = "=1+1<script>window.hacked = 1</script>.txt"
    return extractor.extract(source)
