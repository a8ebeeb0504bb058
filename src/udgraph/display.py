"""How a notebook shows a sentence and an evaluation.

The code that draws them lies in `report`, above their classes. So the top package puts it here,
and the classes find it without importing `report`.
"""

from collections.abc import Callable
from typing import Any

renderers: dict[str, Callable[[Any], str]] = {}
