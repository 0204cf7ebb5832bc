"""The cue words of each language, read from the files beside this one."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

_FILES: dict[str, dict[str, dict[str, str]]] = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in sorted(files(__package__).iterdir(), key=lambda file: (file.name != "en.toml", file.name))
    if file.name.endswith(".toml")
}
_UNACCENTED = {
    **{
        code: unicodedata.normalize("NFD", chr(code))[0]
        for code in (*range(0xC0, 0x250), *range(0x958, 0x960), *map(ord, "ёЁأإآ"))
    },
    **dict(zip(map(ord, "ىةँ"), "يهं", strict=True)),
}
_OPTIONAL_MARKS = re.compile("[\u0640\u064b-\u065f\u093c]")


def unaccented(text: str) -> str:
    """With every character in its place."""
    return text if text.isascii() else text.translate(_UNACCENTED)


def folded(text: str) -> str:
    """The form in which words are looked up."""
    return text.lower() if text.isascii() else _OPTIONAL_MARKS.sub("", unaccented(text).lower())


def list_names(section: str) -> list[str]:
    return list(_FILES["en"][section])


def phrases(section: str, name: str, *languages: str) -> list[str]:
    """As they are written, in these languages or else in all."""
    lists = (_FILES.get(language, {}).get(section, {}).get(name, "") for language in languages or _FILES)
    return [phrase for listed in lists for part in re.split("[,\n]", listed) if (phrase := part.strip())]


@cache
def words(name: str, *languages: str) -> frozenset[str]:
    return frozenset(map(folded, phrases("words", name, *languages)))


def month_lists() -> list[list[str]]:
    """Each spelling of the twelve months."""
    months = phrases("words", "months")
    return [months[first : first + 12] for first in range(0, len(months), 12)]
