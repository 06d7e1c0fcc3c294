"""`emotts say`."""

import argparse
import sys

from emotts_jax.cli import options
from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_apart


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "text", nargs="?", metavar="TEXT", help="plain text or SSML; - or nothing reads standard input"
    )
    source.add_argument("-f", "--file", metavar="FILE", help="read the text from a file")
    source.add_argument("--plan", metavar="FILE", help="speak a plan from --plan-out")
    parser.add_argument("-o", "--out", required=True, metavar="FILE", help=".wav, .flac, .ogg, .opus or .mp3")
    parser.add_argument("--plan-out", metavar="FILE", help="also write the plan, as JSON")
    parser.add_argument("--times", metavar="FILE", help="also write times: .json, .srt or .vtt")
    options.add_speaking(parser)


def run(args: argparse.Namespace) -> int:
    from emotts_jax.audio.formats import format_of
    from emotts_jax.audio.write import write_chunks
    from emotts_jax.plan import file, timing

    format, output, given = format_of(args.out), options.output_of(args), options.request_options(args)
    if args.times:
        timing.format_of(args.times)
    _check_files(args)
    text = "" if args.plan else _text(args)
    tts = options.synthesizer_of(args)
    output.check(format, tts.inventory.audio)
    if not (args.plan or args.plan_out or args.times or output.needs_whole_speech):
        write_chunks(args.out, tts.stream(text, **given), tts.sample_rate, output_rate=output.sample_rate)
        return 0
    plan = (
        tts.direct(file.load(args.plan, reference_hz=tts.reference_hz), **given)
        if args.plan
        else tts.plan(text, **given)
    )
    if output.needs_whole_speech:
        output.write(args.out, tts.perform([plan], mel=output.griffin_lim)[0], tts.inventory.audio)
    else:
        write_chunks(
            args.out, tts.stream_sentences(plan.sentences), tts.sample_rate, output_rate=output.sample_rate
        )
    if args.plan_out:
        file.save(args.plan_out, plan)
    if args.times:
        timing.write_times(args.times, plan, tts.frame_ms)
    return 0


def _check_files(args: argparse.Namespace) -> None:
    names = ("file", "lexicon", "music", "voice_from", "emotion_from", "prosody_from")
    inputs = {f"--{name.replace('_', '-')}": getattr(args, name) for name in names}
    outputs = {"--out": args.out, "--times": args.times}
    check_apart(outputs | {"--plan-out": args.plan_out}, inputs)
    # Only --plan-out may bring a plan up to date in place.
    check_apart(outputs, {"--plan": args.plan})


def _text(args: argparse.Namespace) -> str:
    from emotts_jax.files.text import read_stream, read_text

    if args.file is not None:
        return read_text(args.file)
    if args.text not in (None, "-"):
        return args.text
    if args.text is None and sys.stdin.isatty():
        raise InputError("There is nothing to speak: give a text, --file or --plan.")
    return read_stream(sys.stdin.buffer, "Standard input")
