"""The part of `bench.py` that prepares a corpus, beside plain pyworld DIO, CheapTrick and D4C."""

import json
from collections.abc import Iterator

import joblib
import timed
from bench_setup import Figure, Setup, tenfold

from emotts_jax.audio.read import read_audio
from emotts_jax.audio.world import pyworld
from emotts_jax.corpus.read import read_corpora

RATE = 16000
MOST_TIMES_WORLD = 2


def plain_world(path: str) -> float:
    audio = read_audio(path, RATE).astype(float)
    hertz, seconds = pyworld.dio(audio, RATE, frame_period=10.0)
    pyworld.cheaptrick(audio, hertz, seconds, RATE)
    pyworld.d4c(audio, hertz, seconds, RATE)
    return len(audio) / RATE


def prepare(setup: Setup) -> Iterator[Figure]:
    corpus = read_corpora([setup.shared / "speech/cmu_arctic/cmu_us_slt_arctic"])[0]
    clips, usages = corpus[: 10 * setup.scaled(len(corpus) // 10)], []
    for chosen in (clips[::10], clips):
        manifest = setup.scratch / "manifest.jsonl"
        rows = ({"audio": clip.audio, "text": clip.text, "speaker": clip.speaker} for clip in chosen)
        manifest.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        usages.append(timed.emotts("prepare", manifest, "--out", setup.scratch / f"data-{len(chosen)}"))
    jobs = [joblib.delayed(plain_world)(clip.audio) for clip in clips]
    theirs, lengths = timed.call(lambda: joblib.Parallel(-1)(jobs))
    ratio = usages[-1].seconds / theirs
    yield Figure(
        f"`prepare` of {sum(lengths) / 60:.0f} minutes, alignment included",
        f"{usages[-1].seconds:.1f} s against pyworld's {theirs:.1f} s: {ratio:.2f} times",
        f"at most {MOST_TIMES_WORLD} times pyworld",
        ratio <= MOST_TIMES_WORLD,
    )
    yield tenfold(f"`prepare` of {len(clips) // 10:,} and {len(clips):,} clips", *usages)
