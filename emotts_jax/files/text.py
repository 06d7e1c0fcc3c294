"""Reading text files, whatever program saved them."""

import os
import re
from typing import IO, Any

import chardet
from etils import epath

from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_path, unreadable

MAX_TEXT_BYTES = 256 * 2**20
# A few words are too little to choose among every encoding there is.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252"]
# What GB 18030 looks like when it is taken for Windows-1252: curly quotes and dashes, or Han characters.
_MISREAD = re.compile("¡[ª®¯°±]|[¡-þ]{4}|(?<![A-Za-z])[°-÷][¡-þ](?![A-Za-z])")
_OFFICE_FILES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1")


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_TEXT_BYTES) -> str:
    """The file's text, as `decode_text` gives it."""
    try:
        with epath.Path(check_path(path)).open("rb") as file:
            return read_stream(file, str(path), max_bytes)
    except OSError as error:
        raise unreadable(path, error) from error


def read_stream(stream: IO[Any], source: str, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """As `read_text`, for bytes that may never end."""
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"{source} is too large: the limit is {max_bytes:,} bytes.")
    return decode_text(data, source)


def decode_text(data: bytes, source: str = "The input") -> str:
    """Text with no byte-order mark and with "\\n" for every line ending. `source` names it in errors."""
    if data.startswith(_OFFICE_FILES):
        raise InputError(f"{source} is a workbook, a document or an archive. Save it as CSV or plain text.")
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or ("1252" in (encoding or "") and _MISREAD.search(text)):
        raise InputError(f"{source} is not text, or its encoding cannot be told. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
