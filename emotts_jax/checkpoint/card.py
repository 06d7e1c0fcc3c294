"""The model card that goes with an export."""

import json
import re
from collections.abc import Iterable, Sequence

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data.inventory import Voice

_CC_BY = "[CC BY 4.0](http://creativecommons.org/licenses/by/4.0/)"
# By `Voice.corpus`: the title, the credit and the licence.
_CORPORA = {
    "aishell3": ("AISHELL-3", "Shi, Bu, Xu, Zhang and Li, 2020", "Apache-2.0 (as others report it)"),
    "cmu_arctic": (
        "CMU ARCTIC",
        "Kominek and Black; copyright (c) 2003 Carnegie Mellon University, all rights reserved",
        "[Free for any use](http://www.festvox.org/cmu_arctic/) and with no warranty or liability, if its "
        "`COPYING` notice and its authors' names are kept and changes are marked",
    ),
    "crema_d": (
        "CREMA-D",
        "Cao, Cooper, Keutmann, Gur, Nenkova and Verma, 2014",
        "Contains information from CREMA-D, which is available under the "
        "[ODbL 1.0](http://opendatacommons.org/licenses/odbl/1.0/); contents DbCL 1.0",
    ),
    "kathleen": ("Kathleen", "The Rhasspy project", "CC0"),
    "librispeech": ("LibriSpeech", "Panayotov, Chen, Povey and Khudanpur, 2015", _CC_BY),
    "ljspeech": ("LJ Speech", "Ito and Johnson, 2017", "Public domain"),
}
_HELSINKI = f"Talman, Suni, Celikkanat, Kakouros, Tiedemann and Vainio, 2019; {_CC_BY}"
_MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")

_CARD = """\
---
library_name: emotts-jax
pipeline_tag: text-to-speech
language: {languages}
---

# An emotts-jax model

Any of its voices speaks with any of its emotions.

```sh
emotts say "We won!" --checkpoint THIS_FOLDER -o won.wav
emotts voices --checkpoint THIS_FOLDER
```

{facts}

## Training data

{corpora}

The model holds no recordings. `emotts prepare` resampled and analysed them, and the voices are modified
imitations, which the corpora's makers do not endorse. Alignments and ToBI labels are
model-labelled.{prominence}

## Limits

The voices are those of real people: keep to each corpus's terms, and do not present the speech as theirs.
The model speaks only the languages above, and a voice has an accent in a language that it did not record.
This card holds no scores; `emotts eval` measures them.

## Voices

{voices}
"""


def model_card(bundle: Bundle) -> str:
    """Markdown, with the header that the Hugging Face Hub reads."""
    inventory, audio = bundle.inventory, bundle.inventory.audio
    weights = list(bundle.arrays["acoustic"].values())
    mel = f"{audio.mel_bands} {audio.mel_scale} bands to {audio.mel_max_hz:g} Hz"
    facts = [
        ("Languages", _names(inventory.languages)),
        ("Emotions", _names(inventory.emotions)),
        ("Voices", str(len(inventory.voices))),
        ("Audio", f"{audio.sample_rate} Hz, frames of {audio.hop} samples"),
        ("Mel", f"{mel}, FFT {audio.mel_fft}, window {audio.mel_window}"),
        ("Acoustic model", f"{sum(array.size for array in weights):,} parameters in {weights[0].dtype}"),
        *_training_facts(bundle),
    ]
    corpora = [
        _corpus_row(corpus, [voice for voice in inventory.voices if voice.corpus == corpus])
        for corpus in sorted({voice.corpus for voice in inventory.voices})
    ]
    return _CARD.format(
        languages=json.dumps(inventory.languages),
        facts=_table(("Property", "Value"), facts),
        corpora=_table(("Corpus", "Voices", "Labelled hours", "Credit", "Licence"), corpora),
        prominence=_prominence_credit(bundle.config["tobi"]["prominence_file"]),
        voices=_table(
            ("Voice", "Corpus", "Languages", "Pitch, Hz", "Recorded emotions"),
            map(_voice_row, inventory.voices),
        ),
    )


def _training_facts(bundle: Bundle) -> list[tuple[str, str]]:
    """After a run that trained the vocoder, the bundle's step and data set are that run's."""
    step, data, stage = bundle.step, bundle.data, bundle.settings.get("vocoder")
    vocoder = "Source-filter" + (", with a learned stage" if stage else "")
    if stage and bundle.config.get("task") == "vocoder":
        vocoder += f" trained for {step:,} steps on the data set {_names([data])}"
        step, data = stage["acoustic_step"], stage["acoustic_data"]
    return [("Training steps", f"{step:,}"), ("Data set fingerprint", _names([data])), ("Vocoder", vocoder)]


def _corpus_row(corpus: str, voices: Sequence[Voice]) -> tuple[str, ...]:
    unknown = (_names([corpus or "unnamed"]), "Not known", "Not known: add it before you publish")
    title, credit, licence = _CORPORA.get(corpus, unknown)
    hours = sum(recorded.seconds for voice in voices for recorded in voice.emotions.values()) / 3600
    return title, str(len(voices)), f"{hours:.2f}", credit, licence


def _voice_row(voice: Voice) -> tuple[str, ...]:
    about = _names([voice.name]), _names([voice.corpus]), _names(voice.languages)
    return *about, f"{voice.pitch_hz:.0f}", _names(sorted(voice.emotions))


def _prominence_credit(file: str) -> str:
    if not file:
        return ""
    return (
        f" The ToBI predictor was also fitted on {_names([file])}, a file of the Helsinki Prosody\n"
        f"Corpus ({_HELSINKI}) or in its format."
    )


def _names(names: Iterable[str]) -> str:
    """Names come from users' corpora, and must stay text in a table."""
    return ", ".join(_MARKUP.sub(r"\\\g<0>", " ".join(name.split())) for name in names)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
