"""The error and the warning that are addressed to users."""

import difflib
from collections.abc import Iterable

_MOST_NAMES_LISTED = 12
_LONGEST_NAME = 60


class InputError(ValueError):
    """A mistake in what the user gave. The command line prints the message with no traceback."""


class InputWarning(UserWarning):
    """Part of the input was changed or left out so that the rest could go on."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    name, names = name[:_LONGEST_NAME], list(known)
    spellings = {each.casefold(): each for each in names}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1)
    hint = f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(names[:_MOST_NAMES_LISTED])
    if len(names) > _MOST_NAMES_LISTED:
        listed += f" and {len(names) - _MOST_NAMES_LISTED} more"
    return InputError(f"Unknown {kind} {name!r}.{hint} Known: {listed}.")
