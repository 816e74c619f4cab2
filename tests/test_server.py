import pytest
from fastapi.testclient import TestClient
from making import ASPIRIN, PAPER, drawing, encoded

import chemner
from chemner.server.app import create_app


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(max_upload=200_000), base_url="http://localhost") as client:
        yield client


def test_tag(client):
    text = "🙂 We took aspirin."
    answer = client.post("/api/tag", json={"text": text, "resolve": True}).json()
    assert answer["mentions"] == [mention.to_dict() for mention in chemner.tag(text, resolve=True)]


def test_recognize(client):
    assert (
        client.post("/api/recognize", content=encoded(drawing(ASPIRIN))).json()["structure"][
            "smiles"
        ]
        == ASPIRIN
    )


def test_extract_in_each_format(client, paper):
    answer = client.post("/api/extract", params={"name": paper.source}, content=PAPER.read_bytes())
    assert answer.json() == {"format_version": 1, **paper.to_dict()}
    answer = client.post("/api/extract?format=csv", content=b"We took aspirin.")
    assert ASPIRIN in answer.text and answer.headers["content-type"].startswith("text/csv")


def test_the_api_describes_itself(client):
    description = client.get("/openapi.json").json()
    assert set(description["paths"]) == {
        "/api/tag",
        "/api/tag_many",
        "/api/recognize",
        "/api/extract",
        "/api/review",
    }
    assert "inchikey" in description["components"]["schemas"]["Compound"]["properties"]


def test_a_path_from_a_client_is_only_text(client, tmp_path):
    drawing(ASPIRIN).save(path := tmp_path / "figure.png")
    assert client.post("/api/extract", content=str(path)).json()["text"] == str(path)
    assert client.post("/api/recognize", content=str(path)).status_code == 422
    page = '<html><img src="figure.png"></html>'
    answer = client.post("/api/extract", params={"name": str(tmp_path / "page.html")}, content=page)
    assert answer.json()["structures"] == []


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ({"content": b""}, 422, "empty"),
        ({"content": b"%PDF-1.4\nbroken"}, 422, "damaged"),
        ({"content": b"x" * 200_001}, 413, "limit"),
        ({"content": iter([b"x" * 150_000] * 2)}, 413, "limit"),
        ({"files": {"file": b"x"}}, 415, "data-binary"),
        ({"content": b"x", "params": {"format": "xls"}}, 422, "format"),
        ({"content": b"x", "headers": {"host": "elsewhere.example"}}, 400, "localhost"),
        (
            {"content": b"x", "headers": {"origin": "null", "sec-fetch-site": "cross-site"}},
            403,
            "other sites",
        ),
    ],
)
def test_refusals_name_their_cause(client, options, status, cause):
    answer = client.post("/api/extract", **options)
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_many_texts_are_tagged_in_order(client):
    answer = client.post("/api/tag_many", json={"texts": ["We took aspirin.", "", "ethanol"]})
    found = [[m["text"] for m in result["mentions"]] for result in answer.json()["results"]]
    assert found == [["aspirin"], [], ["ethanol"]]
