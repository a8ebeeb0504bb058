"""The parsers and enhancers that a worker has open. Each is loaded when it is first needed."""

from functools import cache, lru_cache
from typing import NamedTuple

from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import ModelError
from udgraph.parse.stages import Backend, stage_loader
from udgraph.serve.offer import Served, is_ready

_profile = cache(load_profile)
_opened: set[str] = set()


class Enhancing(NamedTuple):
    """The arguments of an `Enhancer`. The profile is a bundled one."""

    profile: str
    only: frozenset[str] | None = None
    threshold: float | None = None
    rules_only: bool = False
    explain: bool = False


@cache
def backend(served: Served) -> Backend:
    """Those of one model share its networks."""
    if served.model not in _opened and not is_ready(served.choice):  # No request may fetch.
        raise ModelError(f"the encoder of {served.model} is gone. Start the server again.")
    _opened.add(served.model)
    return stage_loader(served.choice, None, enhance=False)("").backend


@lru_cache(maxsize=32)
def enhancer(enhancing: Enhancing) -> Enhancer:
    options = enhancing._asdict()
    return Enhancer(_profile(options.pop("profile")), **options)
