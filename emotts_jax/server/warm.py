"""Doing at start-up what would otherwise stall the first requests."""

from emotts_jax.audio.formats import FORMATS
from emotts_jax.audio.loudness import loudness_lufs
from emotts_jax.audio.write import encode
from emotts_jax.errors import InputError
from emotts_jax.synthesis.request import Request
from emotts_jax.synthesis.synthesizer import Synthesizer

# With numbers, homographs and words in no dictionary.
_TEXTS = {
    "en": "Dr. Zorblat read 2 NASA records on May 3rd, for $4.50.",
    "zh": "他长大以后，在银行存了25块钱。",
    "ja": "今日は3人で東京へ行きます。",
}


def warm_up(tts: Synthesizer) -> None:
    """Loads each language's dictionaries, the codecs and the loudness meter, and compiles every bucket."""
    drafts, refusal = [], InputError("The model speaks no language that can be read.")
    for language in tts.inventory.languages:
        try:
            drafts.append(tts.draft(Request(_TEXTS[language], language=language)))
        except InputError as error:
            # Its extra is not installed, which a request in that language will be told.
            refusal = error
    if not drafts:
        raise refusal
    speech = tts.perform(drafts[:1])[0]
    tts.engine.complete()
    loudness_lufs(speech.audio[: tts.sample_rate], tts.sample_rate)
    for format in FORMATS:
        encode(speech.audio[: tts.sample_rate // 10], tts.sample_rate, format, 48_000)
