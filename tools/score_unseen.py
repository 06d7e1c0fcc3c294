"""Scores `adapt`, `voice_from` and `emotion_from` on held-out speakers. Needs the `eval` extra.

python tools/score_unseen.py DATA --reader 652 --out DIR
"""

import argparse
from pathlib import Path

import numpy as np
import timed

from emotts_jax import Request, Synthesizer
from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError
from emotts_jax.evaluation.emotions import actor_entries
from emotts_jax.evaluation.listener import Cache
from emotts_jax.evaluation.selection import built_in_sentences
from emotts_jax.evaluation.speakers import SpeakerEncoder, Speakers
from emotts_jax.plan.plan import NEUTRAL
from emotts_jax.synthesis.engine import FEW_BUCKETS

SENTENCES, CLIPS = 24, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--reader", required=True, help="a held-out LibriSpeech reader")
    parser.add_argument("--out", required=True, help="receives the adapted model")
    args = parser.parse_args()
    data = Dataset(args.data)
    heldout = data.entries("heldout_speakers")
    speakers = Speakers.enrol(data.entries("train") + heldout, Cache())
    lines = built_in_sentences("en")
    tts = Synthesizer.load(buckets=FEW_BUCKETS)

    def report(name: str, model: Synthesizer, reader: str, options: list[dict]) -> None:
        requests = [Request(text, **options[at % len(options)]) for at, text in enumerate(lines[:SENTENCES])]
        heard = map(speakers.similarities, SpeakerEncoder()([s.audio for s in model.speak_batch(requests)]))
        nearest, similarity = np.mean([(next(iter(each)) == reader, each[reader]) for each in heard], axis=0)
        print(f"{name}, {reader}: nearest for {nearest:.0%}, similarity {similarity:.2f}")

    clips = {e.voice: [] for e in heldout if e.emotion == NEUTRAL and len(data.voices[e.voice].emotions) == 1}
    for entry in sorted(heldout, key=lambda entry: -entry.frames):
        clips.get(entry.voice, []).append(entry.audio)
    for reader, own in clips.items():
        report("voice_from", tts, reader, [{"voice_from": clip} for clip in own[:CLIPS]])

    right = []
    for entry in actor_entries(data)[::4]:
        try:
            mix = tts.draft(Request("Hi.", emotion_from=entry.audio)).sentences[0].delivery.emotion
        except InputError:
            right.append(False)
            continue
        mix = mix | {NEUTRAL: 1 - sum(mix.values())}
        right.append(max(mix, key=mix.__getitem__) == entry.emotion)
    print(f"emotion_from: the largest part is the actor's emotion for {np.mean(right):.0%} of {len(right)}")

    usage = timed.emotts("adapt", Path(clips[args.reader][0]).parents[1], "--out", args.out)
    print(f"adapt: {usage.seconds:.0f} s")
    adapted = Synthesizer.load(args.out, buckets=FEW_BUCKETS)
    voice = adapted.voices[-1]
    report("adapt", adapted, args.reader, [{"voice": voice}])
    report(
        "adapt, with emotions",
        adapted,
        args.reader,
        [{"voice": voice, "emotion": e} for e in tts.emotions[1:]],
    )


if __name__ == "__main__":
    main()
