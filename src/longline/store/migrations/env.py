"""Alembic runs this file; store/migrate.py hands it the open connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
