"""The closed-class words of each language, read from `languages.toml`, which states the rule.

`FUNCTION_WORDS` holds the English and Russian lists, which Paper B's model counts. They are spelt
as `tokenize` spells them. `LANGUAGE_DATA` holds the entire file.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_table(name: str) -> dict[str, Any]:
    """Read a TOML file of this package."""
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


LANGUAGE_DATA = read_table("languages.toml")
FUNCTION_WORDS = {
    name: frozenset(LANGUAGE_DATA[name]["function_words"].split())
    for name in ("english", "russian")
}
