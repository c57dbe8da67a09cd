"""The exception for invalid input.

A message names each parameter as Python spells it, either first ("n_iter must be…") or in
backticks. The command line replaces those names with its flags.
"""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Invalid input. The message is one line that names the parameter, its value and the fix."""


def make_name_error(kind: str, name: object, valid_names: Iterable[str]) -> InputError:
    """The error for a `name` that is not in `valid_names`, with the closest match."""
    valid_names = list(valid_names)
    matches = get_close_matches(str(name), valid_names, n=1)
    hint = f"did you mean {matches[0]!r}?" if matches else f"choose from {', '.join(valid_names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")


def check_unique(names: Iterable[str]) -> None:
    """Raise if a setting is named twice, since one of its values would be ignored."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name} is set twice; give it once")
