"""The lists in words.yaml."""

from importlib.resources import files

import yaml

WORDS: dict[str, list[str]] = yaml.load(
    files(__package__).joinpath("words.yaml").read_bytes(), yaml.BaseLoader
)


def word_set(name: str) -> frozenset[str]:
    return frozenset(WORDS[name])
