import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from app.main import create_app

SAMPLES = json.loads(Path(__file__).with_name("samples.json").read_text(encoding="utf-8"))


@pytest.fixture
def client(tmp_path):
    """The API, on an empty database of its own."""
    with TestClient(create_app(f"sqlite:///{tmp_path / 'test.db'}")) as client:
        yield client


@pytest.fixture
def sample(client):
    """`sample("books")` is a valid body. The records that it refers to are created as needed."""

    def body(name, variant="new"):
        entry = SAMPLES[name]
        return {**entry[variant], **{key: some_id(target) for key, target in entry["references"].items()}}

    def some_id(name):
        existing = client.get(f"/api/{name}").json()
        if existing:
            return existing[0]["id"]
        response = client.post(f"/api/{name}", json=body(name))
        assert response.status_code == 201, response.text
        return response.json()["id"]

    return body
