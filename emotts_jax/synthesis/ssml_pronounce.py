"""`phoneme`: a typed pronunciation, and the text that holds its place in the sentence."""

from dataclasses import dataclass

from emotts_jax.errors import unknown_name
from emotts_jax.text import front_end, units
from emotts_jax.text.phones import is_vowel

_ALPHABET_LANGUAGES = {
    "ipa": "en",
    "arpabet": "en",
    "cmu-arpabet": "en",
    "pinyin": "zh",
    "py": "zh",
    "x-amazon-pinyin": "zh",
    "kana": "ja",
    "yomigana": "ja",
}


@dataclass(frozen=True, slots=True, eq=False)
class Pronounced:
    """A word as it was asked for. The front end reads `stand_in`, so that the sentence stays whole."""

    word: units.Word
    stand_in: str

    @property
    def by_character(self) -> bool:
        """Whether each character has its own syllable, and stays in the word that the front end finds."""
        return self.word.language == "zh"


def pronounce(written: str, typed: str, alphabet: str) -> Pronounced:
    """With no `alphabet`, the notation is told from its look, as in a lexicon."""
    alphabet = alphabet.strip().casefold()
    if alphabet and alphabet not in _ALPHABET_LANGUAGES:
        raise unknown_name("alphabet", alphabet, _ALPHABET_LANGUAGES)
    typed = f"/{typed}/" if alphabet == "ipa" else typed.upper() if "arpabet" in alphabet else typed
    word = front_end.pronounce(written, typed, _ALPHABET_LANGUAGES.get(alphabet), (0, len(written)))
    if word.language != "en":
        return Pronounced(word, written if word.language == "zh" else "テスト")
    # The word before looks at the first sound: "the" changes before a vowel.
    stand_in = "apple" if is_vowel(word.syllables[0].phones[0]) else "table"
    return Pronounced(word, stand_in.title() if written[0].isupper() else stand_in)
