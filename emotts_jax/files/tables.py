"""The one reader of manifests, request tables and lexicons: CSV, TSV and JSON Lines."""

import csv
import json
import math
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from emotts_jax.errors import InputError
from emotts_jax.files.text import MAX_TEXT_BYTES, read_text

MAX_TITLE_LINES = 20
_LONGEST_NUMBER = 100
_SEPARATORS = "\t,;|"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

# At its usual limit, `csv` would take a long cell, such as a chapter, for broken quoting.
csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))


class NoHeaderError(InputError):
    """The file is text, but no line near its top names the required columns."""


@dataclass(frozen=True, slots=True)
class Row:
    """A row that starts on `line`, counted from 1. With a `problem`, its cells are not to be trusted."""

    line: int
    cells: dict[str, str]
    problem: str = ""

    def get(self, column: str) -> str:
        """The cell without the spaces around it; empty where there is none."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        """The cell as `parse_number` reads it; None where it is empty."""
        return parse_number(self.get(column), column) if self.get(column) else None


@dataclass(frozen=True, slots=True)
class Table:
    """Columns are named in lower case with underscores: `Emotion voice` is `emotion_voice`."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def read_table(path: str | os.PathLike[str], required: Sequence[str], *, headerless: bool = False) -> Table:
    """The rows of a file, as `parse_table` gives them."""
    return parse_table(read_text(path), required, source=str(path), headerless=headerless)


def parse_table(
    text: str, required: Sequence[str], *, source: str = "The table", headerless: bool = False
) -> Table:
    """The rows under the first line that names every `required` column, empty ones left out.

    With `headerless`, a table without such a line is taken to have just the required columns, in order.
    """
    lines = text.split("\n")
    top = [index for index, line in enumerate(lines) if line.strip()][: MAX_TITLE_LINES + 1]
    if not top:
        raise InputError(f"{source} is empty.")
    if re.match(r'\s*\[\s*\{\s*"', text):
        raise InputError(f"{source} is a JSON array. Write JSON Lines: an object a line, with no brackets.")
    if source.lower().endswith(_JSON_SUFFIXES) or re.match(r'\s*\{\s*"', lines[top[0]]):
        return _json_table(lines, required, source)
    headers = [(index, mark, _columns(lines[index], mark)) for index in top for mark in _SEPARATORS]
    if fitting := [header for header in headers if set(required) <= set(header[2])]:
        # A title can be a column's name too, but stands alone on its line.
        index, separator, columns = next((header for header in fitting if any(header[2][1:])), fitting[0])
        if repeated := [column for column in columns if column and columns.count(column) > 1]:
            raise InputError(f"{source}, line {index + 1}: two columns are named {repeated[0]!r}.")
        return _separated_table(lines, index + 1, separator, columns)
    if headerless:
        separator = max(_SEPARATORS, key=lambda mark: sum(mark in lines[index] for index in top))
        return _separated_table(lines, 0, separator, tuple(required))
    nearest = max((columns for *_, columns in headers), key=lambda columns: len({*required} & {*columns}))
    raise _no_header(source, required, nearest)


def split_cells(line: str, separator: str) -> list[str]:
    """One line's cells, without the quotes that a spreadsheet puts around them."""
    return _record([line], 0, separator)[0]


def parse_number(text: str, name: str = "The value") -> float:
    """A finite number, written with a decimal point or a decimal comma. `name` names it in errors."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(plain):
        choices = f"{plain.replace(',', '.')} or {plain.replace(',', '')}"
        raise InputError(f"{name} is {text!r}, which could be {choices}. Write one of those.")
    is_number = len(plain) <= _LONGEST_NUMBER and _NUMBER.fullmatch(plain)
    number = float(plain.replace(",", ".")) if is_number else math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} is {text[:40]!r}, which is not a number such as 1.5.")
    return number


def _no_header(source: str, required: Sequence[str], found: Sequence[str]) -> NoHeaderError:
    missing = " or ".join(repr(column) for column in required if column not in found)
    return NoHeaderError(f"{source} has no {missing} column. It needs a header with: {', '.join(required)}.")


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().strip("\ufeff\"'").strip().casefold())


def _columns(line: str, separator: str) -> tuple[str, ...]:
    return tuple(map(_column_name, split_cells(line, separator)))


def _record(lines: Sequence[str], start: int, separator: str) -> tuple[list[str], int]:
    """The cells that begin on a line, and how many lines they take."""
    if '"' in lines[start]:
        spaced = re.compile(f'(?<=") +(?={re.escape(separator)}|$)')
        following = (lines[index] + "\n" for index in range(start, len(lines)))
        # Strict reading allows no space after a closing quote, so it only decides whether quotes are CSV's.
        check = csv.reader(
            (spaced.sub("", line) for line in following),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            next(check)
            record = [line + "\n" for line in lines[start : start + check.line_num]]
            return next(csv.reader(record, delimiter=separator, skipinitialspace=True)), check.line_num
        except csv.Error:
            pass  # The quotation marks are the text's own, as in: "Hello," she said.
    return lines[start].split(separator), 1


def _separated_table(lines: list[str], start: int, separator: str, columns: tuple[str, ...]) -> Table:
    while not columns[-1]:
        columns = columns[:-1]
    return Table(tuple(filter(None, columns)), tuple(_separated_rows(lines, start, separator, columns)))


def _separated_rows(lines: list[str], index: int, separator: str, columns: tuple[str, ...]) -> Iterator[Row]:
    while index < len(lines):
        cells, taken = _record(lines, index, separator)
        if taken > 1 and _are_whole_rows(lines[index : index + taken], separator, len(columns)):
            cells, taken = lines[index].split(separator), 1
        cells = [cell.strip() for cell in cells]
        if any(cells) and tuple(map(_column_name, cells[: len(columns)])) != columns:
            problem = ""
            if any(cells[len(columns) :]):
                problem = (
                    f"It has {len(cells)} cells for {len(columns)} columns. "
                    f"Put a cell that holds {separator!r} in double quotes."
                )
            named = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
            yield Row(index + 1, named, problem)
        index += taken


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a quotation that opens in one row and closes in a later one has been taken for one cell."""
    counts = [line.count(separator) for line in lines if line.strip()]
    # Prose has commas and semicolons of its own, so for those only a longer run of full rows is evidence.
    enough = separator in "\t|" or width > 2 or len(counts) > 2
    return width > 1 and enough and all(count == width - 1 for count in counts)


def _json_table(lines: list[str], required: Sequence[str], source: str) -> Table:
    rows = tuple(_json_row(line, number) for number, line in enumerate(lines, 1) if line.strip())
    if all(row.problem for row in rows):
        raise InputError(f"{source} is not JSON Lines. Line {rows[0].line}: {rows[0].problem}")
    columns = tuple({column: None for row in rows for column in row.cells})
    if not set(required) <= set(columns):
        raise _no_header(source, required, columns)
    return Table(columns, rows)


def _json_row(line: str, number: int) -> Row:
    try:
        record = json.loads(line)
        if not isinstance(record, dict):
            return Row(number, {}, 'Each line must be one JSON object, such as {"text": "Hello"}.')
        cells = {_column_name(key): _json_cell(value) for key, value in record.items()}
        "".join(cells.values()).encode()  # JSON can spell half of a surrogate pair, which is not text.
    except (ValueError, RecursionError) as error:
        return Row(number, {}, f"It is not valid JSON: {getattr(error, 'msg', error)}.")
    return Row(number, cells)


def _json_cell(value: object) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
