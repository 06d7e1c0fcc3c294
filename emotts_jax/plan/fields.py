"""Reading untrusted JSON objects field by field, with the path of any fault."""

import reprlib
from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

from emotts_jax.errors import InputError, unknown_name

T = TypeVar("T")
_KINDS = {str: "text", bool: "true or false", int: "a whole number", list: "a list", dict: "an object"}


class Fault(InputError):
    """A mistake at a JSON path such as `sentences[0].words[2]`."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(path, problem)
        self.path, self.problem = path, problem

    def __str__(self) -> str:
        return f"{self.path}: {self.problem}"


def within(step: str, error: InputError) -> Fault:
    """`error`, with `step` put in front of its path."""
    if isinstance(error, Fault):
        return Fault(f"{step}.{error.path}", error.problem)
    return Fault(step, str(error))


def check_keys(data: Any, known: frozenset[str]) -> None:
    """Refuses anything but an object with known keys: a misspelt key would be an edit that is ignored."""
    if not isinstance(data, dict):
        raise InputError(f"An object is needed, not {reprlib.repr(data)}.")
    if not known.issuperset(data):
        raise unknown_name("key", str(next(key for key in data if key not in known)), sorted(known))


def get(data: dict[str, Any], key: str, kind: type[T], default: T | None = None) -> T:
    """The value at `key`, which is required unless there is a default."""
    value = data.get(key, default)
    if type(value) is not kind:
        if key not in data:
            raise InputError(f"{key} is missing.")
        raise InputError(f"{key} must be {_KINDS[kind]}, not {reprlib.repr(value)}.")
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise InputError(f"{key} holds half of a surrogate pair, which is not a character.") from None
    return cast(T, value)


def each(data: dict[str, Any], key: str, read: Callable[[Any], T]) -> list[T]:
    """`read` of each item of the list at `key`, which must not be empty."""
    items = get(data, key, list)
    if not items:
        raise InputError(f"{key} is empty.")
    done: list[T] = []
    try:
        for item in items:
            done.append(read(item))
    except InputError as error:
        raise within(f"{key}[{len(done)}]", error) from None
    return done


def names(data: dict[str, Any], key: str, known: Collection[str]) -> set[str]:
    """The names listed at `key`, if there is one."""
    if key not in data:
        return set()
    for name in get(data, key, list):
        if not isinstance(name, str) or name not in known:
            raise unknown_name(f"name in {key!r}:", name if isinstance(name, str) else "?", known)
    return set(data[key])
