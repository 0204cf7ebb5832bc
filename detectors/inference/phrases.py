"""Loading the word lists and patterns in the TOML file beside a module. `phrases.toml` gives the format."""

import re
import tomllib
from pathlib import Path
from typing import Any

_REFERENCE = re.compile(r"(?<!\\)\{([a-z][a-z_]*)\}")


class Phrases:
    """Each entry of the file is an attribute, compiled when first used so that commands start quickly."""

    def __init__(self, module_file: str, **pieces: str) -> None:
        """`pieces` are patterns that code has made, for entries to refer to."""
        text = Path(module_file).with_suffix(".toml").read_text("utf-8")
        self.data: dict[str, Any] = tomllib.loads(text) | pieces

    def __getattr__(self, name: str) -> re.Pattern[str]:
        if name not in self.data:
            raise AttributeError(name)
        setattr(self, name, pattern := re.compile(self.source(self.data[name])))
        return pattern

    def table(self, name: str) -> dict[str, str]:
        """The pattern of each entry of a table, in the file's order."""
        return {key: self.source(entry) for key, entry in self.data[name].items()}

    def each(self, name: str) -> list[tuple[re.Pattern[str], dict[str, Any]]]:
        """Each entry of a list, compiled, and with whatever else the entry holds."""
        return [(re.compile(self.source(entry)), entry) for entry in self.data[name]]

    def source(self, entry: str | dict[str, Any]) -> str:
        if isinstance(entry, str):
            return _REFERENCE.sub(self._referred_to, _unwrapped(entry).replace("\n", ""))
        english = "|".join(re.split(r",\s", _unwrapped(entry.get("en", ""))))
        words = [f"(?<![a-z])(?:{english})(?![a-z])"] if english else []
        words += _unwrapped(entry.get("zh", "")).split()
        return self.source(entry.get("regex", "{words}").replace("{words}", f"(?:{'|'.join(words)})"))

    def _referred_to(self, reference: re.Match[str]) -> str:
        owner = self if reference[1] in self.data else COMMON
        return owner.source(owner.data[reference[1]])


def _unwrapped(text: str) -> str:
    return re.sub(r"(?m)^  ", "", text).replace("\n|", "|")


def one_of(table: dict[str, str]) -> re.Pattern[str]:
    """A match's `lastgroup` is the name of the entry that matched. Earlier entries win."""
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in table.items()))


COMMON = Phrases(__file__)
