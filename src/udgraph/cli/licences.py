"""Tells a user at a terminal when a model or a profile is not for commercial use."""

import sys
from typing import TYPE_CHECKING

from udgraph.errors import warn

if TYPE_CHECKING:
    from udgraph.models.choice import Choice


def note_profile(profile: str) -> None:
    from udgraph.models.catalogue import profile_folder
    from udgraph.models.manifest import Manifest

    if sys.stderr.isatty():
        manifest = Manifest.read(profile_folder(profile), "profile")
        if manifest.non_commercial:
            _note(f"the profile {profile}", manifest.licence)


def note_model(model: str) -> None:
    from udgraph.models.choice import choose

    if sys.stderr.isatty():
        note_parser(choose(model, None), None, enhance=False)


def note_parser(choice: "Choice", profile: str | None, enhance: bool) -> None:
    if sys.stderr.isatty():
        if choice.manifest and choice.manifest.non_commercial:
            _note(f"the model {choice.name}", choice.manifest.licence)
        elif enhance:  # One notice says all that a run needs.
            note_profile(profile or choice.profile)


def _note(name: str, licence: str) -> None:
    warn(f"{name} is not for commercial use ({licence}). `udgraph models` lists the others.")
