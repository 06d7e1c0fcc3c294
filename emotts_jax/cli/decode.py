"""`emotts decode`."""

import argparse
import sys
import time

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "requests",
        metavar="REQUESTS",
        help="a CSV, TSV or JSON Lines table with id, text and these options as columns, or a file of lines",
    )
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="DIR", help="receives <id>.wav and results.jsonl"
    )
    parser.add_argument("--format", default="wav", choices=["wav", "flac", "ogg", "opus", "mp3"])
    parser.add_argument(
        "--mels",
        nargs="?",
        const="",
        metavar="PRESET",
        help="also write <id>.mel.npy; hifigan or vocos refuses a model with other mel settings",
    )
    parser.add_argument(
        "--shard", type=_shard, default=(0, 1), metavar="I/N", help="this host's part, from 0/N"
    )
    parser.add_argument("--overwrite", action="store_true", help="speak every row again")
    options.add_speaking(parser)


def run(args: argparse.Namespace) -> int:
    from emotts_jax.audio.settings import preset
    from emotts_jax.synthesis.request import Request
    from emotts_jax.synthesis.table import read_jobs

    started = time.monotonic()
    jobs = read_jobs(args.requests, Request("", **options.request_options(args)))

    from emotts_jax.synthesis.decode import Decoding, decode

    tts = options.synthesizer_of(args)
    if args.mels:
        tts.inventory.audio.require_same(preset(args.mels), "the checkpoint", f"the vocoder {args.mels}")
    how = Decoding(options.output_of(args), args.format, args.mels is not None)
    how.output.check(args.format, tts.inventory.audio)
    results = decode(tts, jobs, args.out, how, shard=args.shard, overwrite=args.overwrite)
    for result in results:
        for note in result.get("warnings", []):
            print(f"line {result['line']} ({result['id']}): warning: {note}", file=sys.stderr)
        if "error" in result:
            print(f"line {result['line']} ({result['id']}): error: {result['error']}", file=sys.stderr)
    failed = sum("error" in result for result in results)
    wall, seconds = time.monotonic() - started, sum(result.get("seconds", 0) for result in results)
    print(f"{len(results) - failed} spoken, {failed} failed: {seconds:.0f} s of audio in {wall:.1f} s")
    return 1 if failed else 0


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise argparse.ArgumentTypeError("write I/N with I from 0 to N-1, such as 0/4")
    return int(index), int(count)
