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


@pytest.fixture(scope="session")
def training_data(tmp_path_factory):
    import tiny_data

    return tiny_data.write(tmp_path_factory.mktemp("data"))


@pytest.fixture
def training_environment(training_data, monkeypatch):
    monkeypatch.setenv("CHEMNER_DATA", str(training_data))
    monkeypatch.setenv("CHEMNER_ENCODER", str(training_data / "encoder"))
