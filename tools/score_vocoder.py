"""Scores a checkpoint with and without its vocoder's learned stage. Needs the `eval` extra.

python tools/score_vocoder.py --checkpoint RUN --data DATA --voices slt bdl kathleen

Each held-out sentence is heard as recorded, copied through the vocoder, and spoken by the model. A gain is
the mean of the paired differences, with the half-width of its 95% interval.
"""

import argparse
import dataclasses
import json
import time

import numpy as np
import scipy.stats

from emotts_jax.audio.read import read_audio, resample
from emotts_jax.checkpoint.load import load
from emotts_jax.data.dataset import Dataset
from emotts_jax.data.splits import HELDOUT_SENTENCES
from emotts_jax.evaluation.listener import SAMPLE_RATE
from emotts_jax.evaluation.naturalness import DistillMos, DnsMos
from emotts_jax.synthesis.copy import copy_synthesis
from emotts_jax.synthesis.request import Request
from emotts_jax.synthesis.synthesizer import Synthesizer

LISTENERS = {"distill-mos": DistillMos, "dnsmos": DnsMos}
TIMINGS = 3


def times_real_time(tts: Synthesizer, requests: list[Request]) -> float:
    """Seconds of speech for a second of this process's CPU time."""
    began = time.process_time()
    samples = sum(len(speech.audio) for speech in tts.speak_batch(requests))
    return samples / tts.sample_rate / (time.process_time() - began)


def compared(without: np.ndarray, staged: np.ndarray, voices: np.ndarray) -> dict:
    gains = staged - without
    return {
        "without": round(without.mean(), 2),
        "with": round(staged.mean(), 2),
        "gain": round(gains.mean(), 3),
        "interval": round(scipy.stats.sem(gains) * scipy.stats.t.ppf(0.975, len(gains) - 1), 3),
        "gain_by_voice": {voice: round(gains[voices == voice].mean(), 2) for voice in sorted(set(voices))},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--checkpoint", help="with a learned stage (default: the bundled model)")
    parser.add_argument("--data", required=True, help="a data set whose held-out sentences are used")
    parser.add_argument("--voices", nargs="+", required=True)
    parser.add_argument("--clips", type=int, default=12, help="each voice's last held-out sentences")
    parser.add_argument("--listeners", nargs="+", choices=LISTENERS, default=list(LISTENERS))
    args = parser.parse_args()

    bundle = load(args.checkpoint)
    if bundle.stage() is None:
        parser.error("the checkpoint has no learned stage")
    heldout = Dataset(args.data).entries(HELDOUT_SENTENCES)
    if missing := set(args.voices) - {entry.voice for entry in heldout}:
        parser.error(f"the data set has no held-out sentence of {', '.join(sorted(missing))}")
    entries = [e for voice in args.voices for e in [e for e in heldout if e.voice == voice][-args.clips :]]
    bare = dataclasses.replace(bundle, arrays={k: v for k, v in bundle.arrays.items() if k != "vocoder"})
    pair, settings = [Synthesizer(bare), Synthesizer(bundle)], bundle.inventory.audio

    recordings = [read_audio(entry.audio, settings.sample_rate) for entry in entries]
    requests = [Request(entry.text, voice=entry.voice) for entry in entries]
    stages = [None, bundle.stage()]
    takes = {
        "copy": [[copy_synthesis(audio, settings, stage) for audio in recordings] for stage in stages],
        "model": [[speech.audio for speech in tts.speak_batch(requests)] for tts in pair],
    }
    speeds = np.max([[times_real_time(tts, requests) for tts in pair] for _ in range(TIMINGS)], axis=0)
    level_db = 20 * np.log10(
        [after.std() / before.std() for before, after in zip(*takes["model"], strict=True)]
    )
    figures = {
        "clips": len(entries),
        "times_real_time": {"without": round(speeds[0]), "with": round(speeds[1])},
        "level_change_db": {
            "mean": round(float(level_db.mean()), 2),
            "most": round(float(abs(level_db).max()), 2),
        },
    }

    def scores(name: str, clips: list[np.ndarray]) -> np.ndarray:
        return LISTENERS[name]()([resample(clip, settings.sample_rate, SAMPLE_RATE) for clip in clips])

    voices = np.array([entry.voice for entry in entries])
    for name in args.listeners:
        figures[name] = {"recordings": round(scores(name, recordings).mean(), 2)} | {
            kind: compared(scores(name, without), scores(name, staged), voices)
            for kind, (without, staged) in takes.items()
        }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
