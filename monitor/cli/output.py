"""Results go to standard output; progress and notes go to standard error."""

import sys

import orjson
from rich.console import Console

# Users' text is printed here, so nothing in it may be read as markup.
results = Console(markup=False, emoji=False, highlight=False)
notes = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))
