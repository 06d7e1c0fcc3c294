"""`emotts label`."""

import argparse
import sys

from emotts_jax.cli import options
from emotts_jax.errors import InputError

_PRETRAINED = {"auto": None, "acoustic": False, "pretrained": True}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="*",
        type=options.path,
        metavar="CORPUS",
        help="as for `prepare`; a manifest's empty cells are filled in",
    )
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="MANIFEST", help=".csv, .tsv or .jsonl"
    )
    more = {"nargs": "+", "action": "extend", "default": [], "type": options.path, "metavar": "CORPUS"}
    parser.add_argument("--unlabelled", help="corpora whose emotions are to be found", **more)  # type: ignore[arg-type]
    parser.add_argument("--unnamed", help="corpora whose speakers and emotions are to be found", **more)  # type: ignore[arg-type]
    parser.add_argument(
        "--confidence",
        type=float,
        default=0.6,
        help="a less likely label is not taken (default: %(default)s)",
    )
    parser.add_argument(
        "--features",
        choices=_PRETRAINED,
        default="auto",
        help="auto is pretrained if the `eval` extra is installed",
    )
    parser.add_argument(
        "--language", help="of clips with no text: en, zh or ja (default: Whisper detects it)"
    )
    parser.add_argument(
        "--whisper", default="openai/whisper-base", metavar="MODEL", help="transcribes (default: %(default)s)"
    )
    parser.add_argument(
        "--cache", type=options.path, metavar="DIR", help="default: $EMOTTS_CACHE, or the user's cache folder"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace MANIFEST if it exists")


def run(args: argparse.Namespace) -> int:
    from etils import epath

    from emotts_jax.labelling.items import check_manifest_name, read_items, write_manifest
    from emotts_jax.labelling.label import Labelling, label_items

    check_manifest_name(args.out)
    if epath.Path(args.out).exists() and not args.overwrite:
        raise InputError(f"{args.out} exists. Replace it with --overwrite.")
    items, rejections = read_items(args.corpora, args.unlabelled, args.unnamed)
    for rejection in rejections:
        print(f"{rejection.id}: error: {rejection.reason}", file=sys.stderr)
    if not items:
        raise InputError("There is no clip to label: name a corpus or a manifest.")
    how = Labelling(args.confidence, _PRETRAINED[args.features], args.language, args.whisper, args.cache)
    lines = label_items(items, how)
    write_manifest(args.out, items)
    noted = [item for item in items if "note" in item.marks]
    for item in noted:
        print(f"{item.id}: error: {item.marks['note']}", file=sys.stderr)
    print(*lines, f"{len(items)} clips are in {args.out}.", sep="\n")
    return 1 if rejections or noted else 0
