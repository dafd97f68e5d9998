"""Whether anyone could have fetched a page. That is unknown of those stored already, so they count as private."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.add_column("pages", sa.Column("is_public", sa.Boolean(), nullable=False, server_default=sa.false()))
