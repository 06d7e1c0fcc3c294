"""Paths as users type them. Importing this loads nothing, so the command line can check its arguments."""

import os

from emotts_jax.errors import InputError

# What `etils.epath` opens. Any other scheme is a KeyError there.
_SCHEMES = ("gs", "s3", "az", "hf")


def check_path(path: str | os.PathLike[str]) -> str:
    """`path` as text, if it can name a file on a disk or in a bucket."""
    text = os.fspath(path)
    if not text or "\0" in text:
        raise InputError(f"{text[:200]!r} cannot be a file's path.")
    if "://" in text and text.partition("://")[0] not in _SCHEMES:
        raise InputError(f"{text[:200]} is an address. Give a path on this machine, or in a gs:// bucket.")
    return text


def unreadable(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(f"{path} cannot be read: {error.strerror or 'no such file'}.")


def check_apart(outputs: dict[str, str | None], inputs: dict[str, str | None]) -> None:
    """Refuses an output that is also an input, or another output. Each is keyed by its flag."""
    flags = {os.path.realpath(path): flag for flag, path in inputs.items() if path and os.path.isfile(path)}  # noqa: PTH113
    for flag, path in outputs.items():
        if path and (other := flags.setdefault(os.path.realpath(path), flag)) != flag:
            raise InputError(f"{flag} would replace the file of {other}, {path}. Give it another name.")
