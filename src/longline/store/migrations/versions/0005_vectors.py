"""The vectors that an embedding model makes, and whether anyone could have fetched a page."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    # That is unknown of the pages that are stored already, so they count as private.
    op.add_column("pages", sa.Column("is_public", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE pages SET validators = NULL WHERE outcome = 'off-topic'"
    )  # so that the next visit tells
    big_key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "page_vectors",
        sa.Column("id", big_key, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("basis", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.BigInteger()),
        sa.Column("embedded", sa.Integer(), nullable=False),
        sa.Column("chunks", sa.Integer(), nullable=False),
        sa.Column("serial", sa.BigInteger(), nullable=False),
        sa.Column("places", sa.LargeBinary(), nullable=False),
        sa.Column("hashes", sa.LargeBinary(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_page_vectors_serial", "page_vectors", ["topic", "serial"])
    op.create_table(
        "chunk_pages",
        sa.Column("hash", big_key, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("page", sa.BigInteger(), nullable=False, index=True),
    )
    op.create_table(
        "text_vectors",
        sa.Column("hash", big_key, primary_key=True, autoincrement=False),
        sa.Column("topic", sa.Integer(), nullable=False, index=True),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
