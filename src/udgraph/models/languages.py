"""The ways in which people name a language or a treebank: FR, pt-BR, deu, German, cs_fictree."""

import re
from collections.abc import Collection
from typing import NamedTuple

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE

_TREEBANKS = {
    "nb": "no_bokmaal",
    "nn": "no_nynorsk",
    **dict.fromkeys(("zh_hant", "zh_tw", "zh_hk", "zh_mo"), "zh_gsd"),
}
"""Standard tags for written varieties, which UD tells apart only by treebank."""
_LANGUAGE = re.compile("[a-z]{2,3}")
_REGION_OR_SCRIPT = re.compile(r"([a-z]{2}|\d{3}|han[st]|latn|cyrl|arab)([_.@].*)?")


class Variety(NamedTuple):
    """A language, and the treebank whose convention is meant, if any."""

    language: str
    treebank: str = ""


def understand(name: str, known: Collection[str]) -> Variety | None:
    """What a name means among the `known` languages, if anything."""
    if name in known:
        return Variety(name)
    plain = name.strip().lower().replace("-", "_")
    first, _, rest = plain.partition("_")
    code = first if first in known else _standard_code(first, known)
    variety = _TREEBANKS.get(f"{code}_{rest.partition('_')[0]}") or _TREEBANKS.get(code)
    if variety and code not in ("", *known):
        code = variety.partition("_")[0]
    if code not in known:
        return None
    if rest and not _REGION_OR_SCRIPT.fullmatch(rest):
        return Variety(code, f"{code}_{rest}")
    return Variety(code, variety or "")


def english_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, code))


def language_codes() -> set[str]:
    """The code of every language, whether udgraph can parse it or not."""
    from babel import Locale, core

    codes = {*Locale("en").languages, *core.get_global("likely_subtags")}
    return {code for code in codes if _LANGUAGE.fullmatch(code)} - {UNKNOWN_LANGUAGE}


def _standard_code(name: str, known: Collection[str]) -> str:
    """For a three-letter or withdrawn code, or a name in English or in the language itself."""
    from babel import Locale, core, localedata

    if name in _TREEBANKS:
        return name
    if alias := core.get_global("language_aliases").get(name):
        return str(alias).partition("_")[0]
    codes = [*known, "nb", "nn"]
    for code in codes:
        if english_name(code).lower() == name:
            return code
    native = {str(Locale(c).language_name).lower(): c for c in codes if localedata.exists(c)}
    return native.get(name, "")
