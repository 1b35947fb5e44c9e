import shutil
from collections import Counter

import pytest
from fastapi.testclient import TestClient

from app.core.database import migrate
from app.main import app
from tests import samples


class Api(TestClient):
    """A client that can also make valid records. A name is a route's, such as "order-lines"."""

    def __init__(self):
        super().__init__(app)
        self.made = Counter()
        self.kept = {}

    def sample(self, name, **changes):
        """A valid body, whose unique fields differ each time. What it refers to is created."""
        self.made[name] += 1
        return getattr(samples, f"sample_{name.replace('-', '_')}")(self, self.made[name]) | changes

    def create(self, name, **changes):
        response = self.post(f"/api/{name}", json=self.sample(name, **changes))
        assert response.status_code == 201, response.text
        return response.json()

    def shared(self, name):
        """The same record each time, for where any will do."""
        if name not in self.kept:
            self.kept[name] = self.create(name)
        return self.kept[name]


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "empty.db"
    migrate(f"sqlite:///{path}")
    return path


@pytest.fixture
def api(empty_database, tmp_path, monkeypatch):
    """The API, on an empty database of its own."""
    path = shutil.copy(empty_database, tmp_path)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{path}")
    with Api() as client:
        yield client
