"""Which clips are held out from training."""

import hashlib
import re
from collections.abc import Collection, Sequence

from emotts_jax.corpus.clip import Clip
from emotts_jax.plan.plan import NEUTRAL
from emotts_jax.text.languages import HAN, KANA, LATIN

TRAIN, HELDOUT_SENTENCES, HELDOUT_SPEAKERS = "train", "heldout_sentences", "heldout_speakers"
_FEWEST_SENTENCES = 5
_SCRIPTS = [re.compile(f"[{letters}]") for letters in (LATIN, HAN, KANA)]


def assign_splits(
    clips: Sequence[Clip], heldout_speakers: Collection[str], heldout_share: float
) -> list[str]:
    """Each clip's split. A speaker is named alone or as `corpus/speaker`.

    A sentence is held out by a hash of its letters, so for every speaker and in every later data set. If
    that picks none, one is held out all the same. A clip trains whatever its sentence if its speaker,
    emotion or script would otherwise never train, since the model could not be scored on it.
    """
    unseen = [bool({clip.speaker, f"{clip.corpus}/{clip.speaker}"} & set(heldout_speakers)) for clip in clips]
    draws = [_draw(clip.text) for clip in clips]
    distinct = {draw for draw, out in zip(draws, unseen, strict=True) if not out}
    if heldout_share and len(distinct) >= _FEWEST_SENTENCES:
        heldout_share = max(heldout_share, min(distinct))
    names = [
        HELDOUT_SPEAKERS if out else HELDOUT_SENTENCES if draw <= heldout_share else TRAIN
        for draw, out in zip(draws, unseen, strict=True)
    ]
    pairs = list(zip(clips, names, strict=True))
    trained = {need for clip, name in pairs if name == TRAIN for need in _needs(clip)}
    return [
        TRAIN if name == HELDOUT_SENTENCES and not _needs(clip) <= trained else name for clip, name in pairs
    ]


def _needs(clip: Clip) -> set[tuple[str, str]]:
    scripts = {("script", script.pattern) for script in _SCRIPTS if script.search(clip.text)}
    emotions = set() if clip.emotion in (None, NEUTRAL) else {("emotion", str(clip.emotion))}
    return {("speaker", clip.speaker)} | emotions | scripts


def _draw(text: str) -> float:
    letters = "".join(filter(str.isalpha, text.casefold())) or text
    return int.from_bytes(hashlib.sha256(letters.encode()).digest()[:6]) / 2**48
