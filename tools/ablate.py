"""Trains `small` briefly with one part removed at a time, and scores each run. Needs the `eval` extra.

python tools/ablate.py ../shared/speech --out DIR [--steps 500]

Run it again after an interruption, and it goes on.
"""

import argparse
import json
from pathlib import Path

from emotts_jax.checkpoint.load import load
from emotts_jax.cli.main import main as emotts
from emotts_jax.data.dataset import Dataset
from emotts_jax.evaluation.probes import probe
from emotts_jax.training.quickstart import short_schedule

POOLED = {"data.pooled_statistics": True}
VARIANTS = {
    "full": {},
    "no adversary": {"loss.adversary": 0.0},
    "no emotion voice": {"model.emotion_voices": False},
    "pooled statistics": POOLED,
}
SCORES = ("emotion", "emotion_vs_neutral", "nearest")


def run(command: str, *words: object, settings: dict | None = None) -> None:
    flags = [f"--config.{key}={value}" for key, value in (settings or {}).items()]
    if status := emotts([command, *map(str, words), *flags]):
        raise SystemExit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=500)
    args = parser.parse_args()
    schedule = short_schedule(args.steps) | {"loss.adversary_ramp_steps": args.steps // 4}
    schedule |= {"logging.heldout_batches": 0, "logging.sample_every_steps": 0}
    rows = []
    for name, change in VARIANTS.items():
        data = args.out / ("pooled" if change is POOLED else "data")
        work = args.out / name.replace(" ", "_")
        run("prepare", args.corpus, "--out", data, "--cache", args.out / "analysis", settings=change)
        run("train", "--config", "small", "--data", data, "--workdir", work, settings=schedule | change)
        scope = (
            "--built-in --voices slt bdl kathleen --sentences 8 --listeners emotion speaker --real-clips 0"
        )
        run("eval", "--checkpoint", work, "--data", data, "--out", work / "report", *scope.split())
        overall = json.loads((work / "report/report.json").read_text())["system"]["overall"]
        probes = probe(load(work), Dataset(data))
        cells = [f"{overall[score]['value']:.0%}" for score in SCORES]
        cells += [f"{each.accuracy:.1%} (chance {each.chance:.1%})" for each in probes.values()]
        rows.append(" | ".join([name, *cells]))
        print(" | ".join(["variant", *SCORES, *(f"{kind} probe" for kind in probes)]), *rows, sep="\n")


if __name__ == "__main__":
    main()
