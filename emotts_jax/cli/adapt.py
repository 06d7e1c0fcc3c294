"""`emotts adapt`."""

import argparse

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora", nargs="+", metavar="CORPUS", help="minutes of a new voice or a new emotion"
    )
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="DIR", help="a work directory for the larger model"
    )
    options.add_checkpoint(parser)
    parser.add_argument("--steps", metavar="N", help="default: 200; change any setting with --config.a.b=x")
    parser.add_argument("--lexicon", metavar="FILE", help="your own pronunciations")
    parser.set_defaults(config=None)


def run(args: argparse.Namespace) -> int:
    from emotts_jax.checkpoint.load import load
    from emotts_jax.corpus.read import read_corpora
    from emotts_jax.data.report import describe_rejections
    from emotts_jax.text.lexicon import Lexicon
    from emotts_jax.training.adapt import adapt
    from emotts_jax.training.hosts import share_cores

    share_cores()
    lexicon = Lexicon.load(args.lexicon) if args.lexicon else None
    overrides = args.overrides | ({"steps": args.steps} if args.steps else {})
    original = load(args.checkpoint)
    adapted, rejections = adapt(original, *read_corpora(args.corpora), args.out, overrides, lexicon)
    print(describe_rejections(rejections))
    old, new = original.inventory, adapted.inventory
    added = [*new.voice_names[len(old.voices) :], *new.emotions[len(old.emotions) :]]
    print(f"Added {', '.join(added)}. Speak with --checkpoint {args.out}")
    return 0
