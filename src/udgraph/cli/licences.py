"""Tells a user at a terminal when a model or a profile is not for commercial use."""

import sys

from udgraph.errors import warn


def note_profile(profile: str) -> None:
    from udgraph.enhancement.profile import profile_folder
    from udgraph.models.manifest import Manifest

    if sys.stderr.isatty():
        manifest = Manifest.read(profile_folder(profile), "profile")
        if manifest.non_commercial:
            _note(f"the profile {profile}", manifest.licence)


def note_parser(
    model: str | None, language: str | None, profile: str | None, enhance: bool
) -> None:
    from udgraph.models.catalogue import choose

    if sys.stderr.isatty():
        choice = choose(model, language)
        if choice.manifest and choice.manifest.non_commercial:
            _note(f"the model {model or f'for {language}'}", choice.manifest.licence)
        elif enhance:  # One notice says all that a run needs.
            note_profile(profile or choice.profile)


def _note(name: str, licence: str) -> None:
    warn(f"{name} is not for commercial use ({licence}). `udgraph models` lists the others.")
