"""Imports PyArrow, which reads and writes Parquet."""

from typing import Any

from udgraph.errors import require_extra


def import_arrow(purpose: str) -> Any:
    """`pyarrow`, with its module `parquet` loaded."""
    require_extra("parquet", purpose, "pyarrow")
    import pyarrow.parquet

    return pyarrow
