"""How Alembic reaches the database. All pending migrations are applied, or none is."""

from alembic import context
from alembic.operations.ops import MigrationScript

from app import models
from app.config import database_url
from app.core.database import UtcDateTime, connect


def render_item(kind: str, item: object, _: object) -> str | bool:
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, UtcDateTime) else False


def skip_if_empty(_: object, __: object, scripts: list[MigrationScript]) -> None:
    if getattr(context.config.cmd_opts, "autogenerate", False) and scripts[0].upgrade_ops.is_empty():
        scripts.clear()
        print("The models have not changed.")


# SQLite alters a table by copying it and dropping the old one, which would set off its cascades.
engine = connect(context.config.attributes.get("url") or database_url(), foreign_keys=False)
with engine.begin() as connection:
    context.configure(
        connection,
        target_metadata=models.database.Base.metadata,
        render_as_batch=True,
        render_item=render_item,
        process_revision_directives=skip_if_empty,
    )
    context.run_migrations()
    if engine.name == "sqlite" and (broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
        raise RuntimeError(f"Row {broken.rowid} of {broken.table} would refer to nothing in {broken.parent}.")
engine.dispose()
