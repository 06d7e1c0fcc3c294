"""Aligning corpora for the sake of the TextGrids alone."""

import dataclasses
import os
from collections.abc import Sequence

from etils import epath

from emotts_jax.align.aligner import Aligner
from emotts_jax.align.textgrid import write_textgrid
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.corpus.clip import Clip, Rejection
from emotts_jax.data.aligned import align_clips, no_usable_clip
from emotts_jax.errors import InputError
from emotts_jax.text.lexicon import Lexicon


def write_textgrids(
    clips: Sequence[Clip],
    rejections: Sequence[Rejection],
    out: str | os.PathLike[str],
    settings: AudioSettings,
    lexicon: Lexicon | None = None,
    aligner: Aligner | None = None,
    *,
    overwrite: bool = False,
) -> list[Rejection]:
    """Writes `out/<id>.TextGrid`, and returns every clip that has none."""
    if not clips:
        raise no_usable_clip(rejections)
    paths = {clip.id: epath.Path(out) / f"{clip.id}.TextGrid" for clip in clips}
    analyses = epath.Path(out) / ".analysis"
    # People correct TextGrids by hand.
    existing = next((path for path in paths.values() if path.exists()), None)
    if existing and not overwrite:
        raise InputError(f"{existing} exists. Replace it with --overwrite, or choose another folder.")
    fresh = [dataclasses.replace(clip, textgrid=None) for clip in clips]
    corpus = align_clips(fresh, settings, analyses, lexicon=lexicon, aligner=aligner)
    for each in corpus.clips:
        write_textgrid(paths[each.clip.id], each.sentence(lexicon))
    analyses.rmtree()
    return [*rejections, *corpus.rejections]
