"""`emotts align`."""

import argparse

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="a corpus folder or a manifest")
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="DIR", help="receives DIR/<id>.TextGrid"
    )
    parser.add_argument("--lexicon", metavar="FILE", help="your own pronunciations")
    parser.add_argument(
        "--checkpoint",
        type=options.path,
        metavar="PATH",
        help="use this model's aligner instead of training one",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace TextGrids that are there")
    options.add_strict(parser)


def run(args: argparse.Namespace) -> int:
    from emotts_jax.audio.settings import AudioSettings
    from emotts_jax.corpus.read import read_corpora
    from emotts_jax.data import report
    from emotts_jax.data.textgrids import write_textgrids
    from emotts_jax.text.lexicon import Lexicon

    settings, aligner = AudioSettings(), None
    if args.checkpoint:
        from emotts_jax.checkpoint.load import load

        bundle = load(args.checkpoint)
        settings, aligner = bundle.inventory.audio, bundle.aligner()
    lexicon = Lexicon.load(args.lexicon) if args.lexicon else None
    clips, unread = read_corpora(args.corpora)
    rejections = write_textgrids(
        clips, unread, args.out, settings, lexicon, aligner, overwrite=args.overwrite
    )
    print(f"aligned: {len(clips) + len(unread) - len(rejections)}")
    print(report.describe_rejections(rejections))
    return 1 if args.strict and rejections else 0
