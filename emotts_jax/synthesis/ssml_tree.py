"""An SSML document as a tree that remembers where each element and character was typed."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from emotts_jax.errors import InputError, unknown_name
from emotts_jax.synthesis.request import MOST_CHARACTERS

MOST_DEPTH = 32

_ATTRIBUTES = {
    "speak": ("xml:lang", "version", "xml:base", "xsi:schemaLocation"),
    "p": ("xml:lang",),
    "s": ("xml:lang",),
    "break": ("time", "strength"),
    "prosody": ("pitch", "contour", "range", "volume", "rate", "duration"),
    "emphasis": ("level",),
    "phoneme": ("ph", "alphabet"),
    "say-as": ("interpret-as", "format", "detail"),
    "sub": ("alias",),
    "voice": ("name", "xml:lang"),
    "lang": ("xml:lang",),
    "emotion": ("name", "intensity"),
}
_REQUIRED = {"phoneme": "ph", "say-as": "interpret-as", "sub": "alias", "voice": "name", "lang": "xml:lang"}
_TEXT_ONLY = ("phoneme", "say-as", "sub")
_REFERENCE = re.compile(r"&#?\w+;")


@dataclass(frozen=True, slots=True)
class Text:
    """Characters typed at `start:end`. A reference such as `&amp;` is longer there than its `text`."""

    text: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Element:
    name: str
    attributes: dict[str, str]
    start: int
    children: list["Element | Text"] = field(default_factory=list)


def error_at(document: str, position: int, problem: object) -> InputError:
    lines = re.split("\r\n?|\n", document[:position])
    return InputError(f"SSML line {len(lines)}, column {len(lines[-1]) + 1}: {problem}")


@contextlib.contextmanager
def located(document: str, position: int) -> Iterator[None]:
    """Gives any InputError of the block this line and column."""
    try:
        yield
    except InputError as error:
        raise error_at(document, position, error) from None


def parse(document: str) -> Element:
    """The `speak` element of a document in which every element and attribute is known."""
    if len(document) > MOST_CHARACTERS:
        raise InputError(f"The SSML has {len(document):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    return _Builder(document).build()


class _Builder:
    def __init__(self, document: str) -> None:
        self._document = document
        # XML allows nothing before its declaration, but a quoted block often starts with a line break.
        self._skipped = len(document) - len(document.lstrip("\ufeff \t\r\n"))
        self._bytes = document[self._skipped :].encode(errors="surrogatepass")
        self._last_byte, self._last_position = 0, self._skipped
        self._open = [Element("", {}, 0)]
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = lambda _: self._open.pop()
        self._parser.CharacterDataHandler = self._text
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def build(self) -> Element:
        try:
            self._parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            before = self._bytes[: max(self._parser.ErrorByteIndex, 0)].decode(errors="ignore")
            problem = f"Broken markup: {expat.ErrorString(error.code)}."
            if len(self._open) > 1:
                problem += (
                    f" The open element is <{self._open[-1].name}>. In text, write & as &amp; and < as &lt;."
                )
            else:
                problem += " All of the document must be inside one <speak> element."
            raise error_at(self._document, self._skipped + len(before), problem) from None
        (root,) = self._open[0].children
        assert isinstance(root, Element)
        return root

    def _position(self) -> int:
        """The index in the document of the current event. Expat counts bytes."""
        byte = self._parser.CurrentByteIndex
        self._last_position += len(self._bytes[self._last_byte : byte].decode(errors="surrogatepass"))
        self._last_byte = byte
        return self._last_position

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        element = Element(name, attributes, self._position())
        with located(self._document, element.start):
            self._check(element, self._open[-1].name)
        self._open[-1].children.append(element)
        self._open.append(element)

    def _check(self, element: Element, parent: str) -> None:
        name = element.name
        if name not in _ATTRIBUTES:
            raise unknown_name("element", name, _ATTRIBUTES)
        if (name == "speak") != (parent == ""):
            raise InputError("<speak> must be the outermost element, and only that.")
        if parent in _TEXT_ONLY or parent == "break":
            raise InputError(f"<{parent}> cannot hold <{name}>.")
        if len(self._open) > MOST_DEPTH:
            raise InputError(f"Elements are nested more than {MOST_DEPTH} deep.")
        for attribute in element.attributes:
            if attribute not in _ATTRIBUTES[name] and attribute.partition(":")[0] != "xmlns":
                raise unknown_name(f"attribute of <{name}>:", attribute, _ATTRIBUTES[name])
        if name in _REQUIRED and not element.attributes.get(_REQUIRED[name], "").strip():
            raise InputError(f"<{name}> needs the attribute {_REQUIRED[name]}.")

    def _text(self, text: str) -> None:
        start = self._position()
        end = start + len(text)
        if len(text) == 1 and (reference := _REFERENCE.match(self._document, start)):
            end = reference.end()
        if self._open[-1].name == "break" and text.strip():
            raise error_at(self._document, start, "<break> cannot hold text: write it as <break/>.")
        self._open[-1].children.append(Text(text, start, end))

    def _refuse_doctype(self, *_: object) -> None:
        problem = "A DOCTYPE is not allowed: DTDs and entities are never expanded."
        raise error_at(self._document, self._document.find("<!DOCTYPE"), problem)
