"""Corpora to a data set."""

import collections
import dataclasses
import hashlib
import io
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from etils import epath
from ml_collections import ConfigDict

from emotts_jax.align.aligner import Aligner
from emotts_jax.audio.settings import AudioSettings, preset
from emotts_jax.corpus.clip import Clip, Rejection
from emotts_jax.data import dataset, measure, splits
from emotts_jax.data.aligned import AlignedClip, align_clips, no_usable_clip
from emotts_jax.data.analysed import AnalysedShard, stamp
from emotts_jax.data.builder import EmottsSpeech
from emotts_jax.data.inventory import Inventory, Voice
from emotts_jax.data.script import tone_name
from emotts_jax.data.statistics import measure_voices
from emotts_jax.errors import InputError
from emotts_jax.files.atomic import write_bytes, write_text
from emotts_jax.plan.plan import NEUTRAL
from emotts_jax.text.lexicon import Lexicon

REJECTED_FILE = "rejected.jsonl"


@dataclass(frozen=True)
class Recipe:
    audio: AudioSettings = AudioSettings()
    heldout_speakers: tuple[str, ...] = ()
    heldout_share: float = 0.05
    pooled_statistics: bool = False
    waveforms: bool = False
    # A speaker with no neutral clip here is measured against the voice of the same name among these.
    known_voices: tuple[Voice, ...] = ()

    @classmethod
    def from_config(cls, data: ConfigDict) -> "Recipe":
        speakers = tuple(str(speaker).casefold() for speaker in data.heldout_speakers)
        return cls(preset(data.audio), speakers, data.heldout_share, data.pooled_statistics, data.waveforms)


def prepare(
    clips: Sequence[Clip],
    rejections: Sequence[Rejection],
    out: str | os.PathLike[str],
    recipe: Recipe,
    *,
    lexicon: Lexicon | None = None,
    aligner: Aligner | None = None,
    cache: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    analyse_elsewhere: Callable[[list[AnalysedShard]], None] | None = None,
) -> tuple[dataset.Dataset, list[Rejection]]:
    """Builds the data set in `out`, and returns it with every clip that was left out.

    Analysis is kept in `cache`, or else in `out` until the data set is whole, so a second call goes on
    where the first stopped. A finished data set is replaced only with `overwrite`.
    """
    root = epath.Path(out)
    folder = root / dataset.NAME / dataset.VERSION
    if not clips:
        raise no_usable_clip(rejections)
    source = _source_digest(clips, recipe, lexicon)
    if (folder / dataset.DESCRIPTION_FILE).exists() and not overwrite:
        if json.loads((folder / dataset.DESCRIPTION_FILE).read_bytes())["source"] != source:
            raise InputError(
                f"{out} holds a data set of other clips or settings. Replace it with --overwrite."
            )
        rejected = (folder / REJECTED_FILE).read_bytes().splitlines()
        return dataset.Dataset(out), [Rejection(**json.loads(line)) for line in rejected]

    analyses = epath.Path(cache) if cache else root / ".analysis"
    corpus = align_clips(
        clips, recipe.audio, analyses, lexicon=lexicon, aligner=aligner, analyse_elsewhere=analyse_elsewhere
    )
    names = splits.assign_splits(
        [c.clip for c in corpus.clips], recipe.heldout_speakers, recipe.heldout_share
    )
    by_split: dict[str, list[AlignedClip]] = collections.defaultdict(list)
    for clip, split in zip(corpus.clips, names, strict=True):
        by_split[split].append(clip)
    if splits.TRAIN not in by_split:
        raise InputError("Every speaker is held out, so nothing is left to train on.")
    voices = measure_voices([(c.clip, c.summary) for c in corpus.clips], pooled=recipe.pooled_statistics)
    for known in recipe.known_voices:
        if known.name in voices and NEUTRAL not in voices[known.name].emotions:
            voices[known.name] = dataclasses.replace(known, emotions=voices[known.name].emotions)
    inventory, entries = _take_stock(by_split, voices, recipe.audio, lexicon)

    # First, so that half of an old data set never passes for a whole one.
    (folder / dataset.DESCRIPTION_FILE).unlink(missing_ok=True)
    folder.rmtree(missing_ok=True)
    EmottsSpeech(root, by_split, inventory, voices, lexicon, recipe.waveforms).write()
    rejections = [*rejections, *corpus.rejections]
    arrays = io.BytesIO()
    np.savez(arrays, allow_pickle=False, **corpus.aligner.arrays())
    write_bytes(folder / dataset.ALIGNER_FILE, arrays.getvalue())
    write_text(folder / dataset.INDEX_FILE, "".join(_lines(entries)))
    write_text(folder / REJECTED_FILE, "".join(_lines(rejections)))
    contents = [inventory, [(e.id, e.split, e.emotion, e.intensity, e.frames, e.text) for e in entries]]
    description = {
        "format_version": dataset.FORMAT_VERSION,
        "source": source,
        "fingerprint": _digest([contents, [clip.alignment.phone_frames for clip in corpus.clips]]),
        "waveforms": recipe.waveforms,
        "aligner": corpus.aligner.settings(),
        "inventory": inventory.to_dict(),
        "heldout_voices": [
            dataclasses.asdict(v) for v in voices.values() if v.name not in inventory.voice_names
        ],
    }
    # Written last: its presence says that the data set is whole.
    write_text(folder / dataset.DESCRIPTION_FILE, json.dumps(description))
    if not cache:
        analyses.rmtree()
    return dataset.Dataset(out), rejections


def _take_stock(
    by_split: dict[str, list[AlignedClip]],
    voices: dict[str, Voice],
    audio: AudioSettings,
    lexicon: Lexicon | None,
) -> tuple[Inventory, list[dataset.Entry]]:
    """The inventory of what trains, and the index."""
    symbols: set[str] = set()
    tones: set[str] = set()
    languages: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    entries = []
    for split, clips in by_split.items():
        for each in clips:
            sentence, clip = each.sentence(lexicon), each.clip
            spoken = collections.Counter(word.language for word in sentence.words)
            if split == splits.TRAIN:
                symbols.update(phone.symbol for phone in sentence.phones())
                tones.update(tone_name(w.language, s.tone) for w in sentence.words for s in w.syllables)
                languages[clip.speaker] += spoken
            start, frames = measure.trim(sentence, audio)
            pauses = 1 + len(sentence.words)
            sizes = frames, pauses + len(list(sentence.phones())), pauses + len(list(sentence.syllables()))
            about = clip.speaker, clip.emotion, clip.intensity, spoken.most_common(1)[0][0]
            entries.append(dataset.Entry(clip.id, split, clip.audio, clip.text, *about, start, *sizes))
    emotions = sorted({each.clip.emotion or NEUTRAL for each in by_split[splits.TRAIN]} - {NEUTRAL})
    trained = tuple(
        dataclasses.replace(voices[name], languages=tuple(code for code, _ in languages[name].most_common()))
        for name in sorted(languages)
    )
    return Inventory(
        audio, tuple(sorted(symbols)), tuple(sorted(tones)), (NEUTRAL, *emotions), trained
    ), entries


def _source_digest(clips: Sequence[Clip], recipe: Recipe, lexicon: Lexicon | None) -> str:
    stamps = [(stamp(clip.audio), clip.textgrid and stamp(clip.textgrid)) for clip in clips]
    return _digest([clips, stamps, recipe, lexicon])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _lines(records: Sequence) -> Iterator[str]:
    return (json.dumps(dataclasses.asdict(each), ensure_ascii=False) + "\n" for each in records)
