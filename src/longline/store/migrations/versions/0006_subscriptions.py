"""Subscriptions with their queue, and whether a page is new or part of a backlog."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    for table in ("pages", "record_blocks"):
        op.add_column(table, sa.Column("is_new", sa.Boolean(), nullable=False, server_default=sa.false()))
    big_key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "subscriptions",
        sa.Column("id", big_key, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False, index=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("filters", sa.JSON(), nullable=False),
        sa.Column("at", sa.Text()),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("user_name", sa.Text()),
        sa.Column("channel", sa.Text()),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("queued", sa.BigInteger(), nullable=False),
        sa.Column("released", sa.BigInteger(), nullable=False),
        sa.Column("problem", sa.Text()),
    )
    op.create_table(
        "news",
        sa.Column("subscription", sa.BigInteger(), primary_key=True),
        sa.Column("number", sa.BigInteger(), primary_key=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("page", sa.BigInteger(), index=True),
        sa.Column("found_at", sa.Double(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("subscription", sa.BigInteger(), primary_key=True),
        sa.Column("address", sa.BigInteger(), primary_key=True, index=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("sent", sa.BigInteger(), nullable=False),
        sa.Column("sending", sa.BigInteger(), nullable=False),
        sa.Column("sent_at", sa.Double()),
        sa.Column("tried_at", sa.Double()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.Double()),
        sa.Column("problem", sa.Text()),
    )
    op.create_table(
        "earlier_documents",
        sa.Column("id", big_key, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False, index=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.Column("document", sa.LargeBinary(), nullable=False),
    )
