"""Reading the requests of a `decode` run."""

import dataclasses
import os
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from emotts_jax.corpus.folder import named_in
from emotts_jax.errors import InputError, InputWarning
from emotts_jax.files.names import check_name
from emotts_jax.files.tables import NoHeaderError, Row, parse_table
from emotts_jax.files.text import read_text
from emotts_jax.synthesis.request import Request

_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_NUMBERS = ("intensity", "pitch", "energy", "rate", "seconds", "temperature", "seed")
_CLIPS = ("voice_from", "emotion_from", "prosody_from")
_OPTIONS = tuple(field.name for field in dataclasses.fields(Request))


class Job(NamedTuple):
    """One row: its request, or else what is wrong with it."""

    id: str
    line: int
    request: Request
    problem: str = ""


def read_jobs(path: str | os.PathLike[str], defaults: Request) -> list[Job]:
    """A table's rows, or a text file's lines. An empty cell takes its value from `defaults`.

    A row without an id is named for its place among the rows: 0001, 0002 and so on.
    """
    rows = list(_rows(path))
    if not rows:
        raise InputError(f"{path} holds no request.")
    jobs = []
    first_lines: dict[str, int] = {}
    for number, row in enumerate(rows, 1):
        name = row.get("id") or f"{number:04d}"
        try:
            if row.problem:
                raise InputError(row.problem)
            # Some file systems take these for one name.
            first = first_lines.setdefault(
                unicodedata.normalize("NFC", check_name(name)).casefold(), row.line
            )
            if first != row.line:
                raise InputError(f"The id {name!r} is already on line {first}.")
            jobs.append(Job(name, row.line, dataclasses.replace(defaults, **_options(row, path))))
        except InputError as error:
            jobs.append(Job(name, row.line, Request(row.get("text")), str(error)))
    return jobs


def _rows(path: str | os.PathLike[str]) -> Iterator[Row]:
    text = read_text(path)
    is_table = PurePath(path).suffix.casefold() in _TABLE_SUFFIXES
    try:
        # Prose may well have a line that reads "text", so any other file needs both columns to be a table.
        table = parse_table(
            text, ["text"] if is_table or text.lstrip()[:1] == "{" else ["id", "text"], source=str(path)
        )
    except NoHeaderError:
        if is_table:
            raise
        lines = enumerate(text.split("\n"), 1)
        yield from (Row(number, {"text": line.strip()}) for number, line in lines if line.strip())
        return
    if unknown := [column for column in table.columns if column and column not in ("id", *_OPTIONS)]:
        message = (
            f"{path}: ignoring {', '.join(map(repr, unknown))}. The columns are id, {', '.join(_OPTIONS)}."
        )
        warnings.warn(message, InputWarning, stacklevel=1)
    yield from table.rows


def _options(row: Row, table: str | os.PathLike[str]) -> dict[str, Any]:
    options: dict[str, Any] = {name: row.get(name) for name in _OPTIONS if row.get(name)}
    options |= {name: row.number(name) for name in _NUMBERS if name in options}
    options |= {name: named_in(table, options[name]) for name in _CLIPS if name in options}
    if row.get("emotion").startswith("{"):
        # A JSON object of weights reads as a mix once its braces and quotes are gone.
        options["emotion"] = row.get("emotion").strip("{}").replace('"', "")
    if "seed" in options and options["seed"].is_integer():
        # A float would lose a long seed's last digits.
        options["seed"] = int(row.get("seed")) if row.get("seed").isdecimal() else int(options["seed"])
    return options | {"text": row.get("text")}
