"""Lists with their pages and items, what the browser has explored, gaps, and files' parents."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("pages", sa.Column("parent", sa.BigInteger()))
    op.add_column("pages", sa.Column("recipe", sa.BigInteger()))
    op.create_table(
        "lists",
        *_id_and_topic(),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("page", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("recipe", sa.JSON()),
        sa.Column("furthest", sa.Integer(), nullable=False),
        sa.Column("is_complete", sa.Boolean(), nullable=False),
        sa.Column("total", sa.Integer()),
        sa.Column("problem", sa.Text()),
    )
    op.create_table(
        "list_pages",
        *_id_and_topic(),
        sa.Column("list", sa.BigInteger(), nullable=False),
        sa.Column("turn", sa.JSON()),
    )
    op.create_table(
        "list_items",
        sa.Column("list", sa.BigInteger(), primary_key=True),
        sa.Column("page", sa.BigInteger(), primary_key=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer()),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("record", sa.JSON()),
    )
    op.create_table(
        "explorations",
        *_id_and_topic(),
        sa.Column("pattern", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("scripts", sa.BigInteger()),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("links", sa.JSON(), nullable=False),
        sa.Column("gaps", sa.JSON(), nullable=False),
    )
    op.create_table("gaps", *_id_and_topic(), sa.Column("reasons", sa.JSON(), nullable=False))
    op.create_index("ix_explorations_pattern", "explorations", ["topic", "pattern"])
    for table, column in (
        ("lists", "topic"),
        ("lists", "page"),
        ("list_pages", "list"),
        ("list_items", "page"),
        ("gaps", "topic"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])


def _id_and_topic() -> list[sa.Column[int]]:
    id_type = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    return [
        sa.Column("id", id_type, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False),
    ]
