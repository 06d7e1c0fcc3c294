"""Folding the many ways to type a character into one."""

import unicodedata

# How Python keeps the bytes of an argument or a file name that the locale's encoding cannot read.
UNDECODED = "[\ud800-\udfff]"
_PLAIN = {"'": "‘’‚‛ʼʻʹ´`", '"': "“”„‟«»", "-": "‐‑‒–—―−⸺⸻﹘", ".": "…‥⋯", "/": "⁄∕", "°": "º˚", "a": "ª"}
# Folding these would change the meaning: 10² is not 102.
_KEPT_FORMS = ("<super>", "<fraction>")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = folded = chr(code)
        if character.isspace() or unicodedata.category(character) in ("Cc", "Cs"):
            folded = " "
        elif character.isdecimal():
            folded = str(int(character))
        elif not unicodedata.decomposition(character).startswith(_KEPT_FORMS):
            compatible = unicodedata.normalize("NFKC", character)
            if len(compatible) == 1 and compatible != character:
                folded = self[ord(compatible)]
        self[code] = folded
        return folded


_FOLDS = _Folds({ord(typed): plain for plain, forms in _PLAIN.items() for typed in forms})


def fold(text: str) -> str:
    """Text of the same length, with half-width letters and digits and plain quotes, dashes and spaces."""
    return text.translate(_FOLDS)
