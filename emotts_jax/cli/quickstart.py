"""`emotts quickstart`."""

import argparse

from emotts_jax.cli import options
from emotts_jax.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=options.path,
        required=True,
        metavar="DIR",
        help="receives corpus, data, run and samples",
    )
    parser.add_argument("--config", default="small", metavar="NAME_OR_FILE", help="default: small")
    parser.add_argument(
        "--steps", type=int, metavar="N", help="how long to train (default: a few minutes' worth)"
    )


def run(args: argparse.Namespace) -> int:
    if args.steps is not None and args.steps < 1:
        raise InputError("--steps must be 1 or more.")

    from emotts_jax.files.atomic import require_own
    from emotts_jax.files.config import load_config
    from emotts_jax.training import hosts, quickstart

    require_own(f"{args.out}/corpus/manifest.jsonl", f'"audio": "{quickstart.VOICES[0]}_neutral_001.wav"')
    hosts.share_cores()
    schedule = quickstart.short_schedule(args.steps or quickstart.STEPS)
    quickstart.quickstart(load_config(args.config, schedule | args.overrides), args.out)
    return 0
