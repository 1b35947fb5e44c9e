from alembic import command

from app.config import database_url
from app.core.database import migrations


def test_the_migrations_make_the_tables_that_the_models_describe(api):
    command.check(migrations(database_url()))
