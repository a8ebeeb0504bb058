"""Imports PyArrow, which reads and writes Parquet."""

import sys
from typing import Any

from udgraph.errors import require_extra


def import_arrow(purpose: str) -> Any:
    """`pyarrow`, with its module `parquet` loaded."""
    require_extra("parquet", purpose, "pyarrow")
    # The command hides pandas, to start sooner. PyArrow would take the stand-in for the module.
    if sys.modules.get("pandas", ...) is None:
        del sys.modules["pandas"]
    import pyarrow.parquet

    return pyarrow
