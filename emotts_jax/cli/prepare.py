"""`emotts prepare`."""

import argparse
import functools

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="a corpus folder or a manifest")
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="DATA", help="the data set's folder"
    )
    parser.add_argument(
        "--config",
        default="small",
        metavar="NAME_OR_FILE",
        help="whose `data` section sets the audio and the held-out speakers (default: small); "
        "change one with --config.data.audio=24k",
    )
    parser.add_argument("--textgrids", metavar="DIR", help="your own alignments, as DIR/<id>.TextGrid")
    parser.add_argument("--lexicon", metavar="FILE", help="your own pronunciations")
    parser.add_argument(
        "--cache", type=options.path, metavar="DIR", help="keep the analysis here, for later data sets"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a different data set in DATA")
    options.add_strict(parser)
    parser.add_argument("--beam", action="store_true", help="analyse the recordings on Apache Beam")
    parser.add_argument(
        "--beam-option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a pipeline option, such as runner=DataflowRunner; repeat it for each. Implies --beam",
    )


def run(args: argparse.Namespace) -> int:
    from emotts_jax.corpus.read import read_corpora
    from emotts_jax.data import report
    from emotts_jax.data.beam import analyse_on_beam
    from emotts_jax.data.prepare import Recipe, prepare
    from emotts_jax.files.config import load_config
    from emotts_jax.text.lexicon import Lexicon

    recipe = Recipe.from_config(load_config(args.config, args.overrides).data)
    lexicon = Lexicon.load(args.lexicon) if args.lexicon else None
    clips, unread = read_corpora(args.corpora, textgrids=args.textgrids)
    beam = functools.partial(analyse_on_beam, options=args.beam_option)
    data, rejections = prepare(
        clips,
        unread,
        args.out,
        recipe,
        lexicon=lexicon,
        cache=args.cache,
        overwrite=args.overwrite,
        analyse_elsewhere=beam if args.beam or args.beam_option else None,
    )
    print(report.describe(data))
    print(report.describe_rejections(rejections))
    return 1 if args.strict and rejections else 0
