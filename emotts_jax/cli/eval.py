"""`emotts eval`."""

import argparse
from collections.abc import Callable

from emotts_jax.cli import options

CLIPS_FAILED, NOT_MET = 1, 3
_LISTENERS = ("words", "mos", "dnsmos", "speaker", "emotion")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=options.path,
        default="eval",
        metavar="DIR",
        help="receives report.json, report.html and audio (default: eval)",
    )
    source = parser.add_mutually_exclusive_group()
    options.add_checkpoint(source)  # type: ignore[arg-type]
    source.add_argument(
        "--audio",
        type=options.path,
        metavar="DIR",
        help="score a folder of clips, with results.jsonl or --requests",
    )
    against = parser.add_mutually_exclusive_group()
    against.add_argument(
        "--against", type=options.path, metavar="PATH", help="compare with this checkpoint, or `bundled`"
    )
    against.add_argument(
        "--against-audio", type=options.path, metavar="DIR", help="compare with this folder of clips"
    )
    parser.add_argument(
        "--data",
        type=options.path,
        metavar="DATA",
        help="a prepared data set, for real speech to compare with",
    )
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="RULE",
        help=f"exit with {NOT_MET} unless it holds: 'wer<=0.03', 'mos[voice=*]>=3.7', 'change.mos>=-0.05'",
    )
    what = parser.add_argument_group("what is spoken")
    what.add_argument("--requests", metavar="TABLE", help="a table or a file of lines, as for `decode`")
    what.add_argument("--built-in", action="store_true", help="built-in sentences, not the held-out ones")
    what.add_argument(
        "--sentences", type=_count(1), metavar="N", help="for each voice (default: 12; all of a table)"
    )
    what.add_argument(
        "--voices", nargs="+", default=[], metavar="NAME", help="default: the four with most speech"
    )
    what.add_argument(
        "--emotions", nargs="+", default=[], metavar="NAME", help="names or mixes (default: all)"
    )
    what.add_argument("--intensities", nargs="+", type=float, default=[], metavar="X", help="default: 1")
    what.add_argument("--emotion-voice", metavar="NAME", help="default: chosen by the text")
    who = parser.add_argument_group("who listens")
    who.add_argument(
        "--listeners",
        nargs="+",
        default=_LISTENERS,
        metavar="NAME",
        help=f"none, or some of {', '.join(_LISTENERS)} (default: all)",
    )
    who.add_argument(
        "--whisper",
        default="openai/whisper-base",
        metavar="MODEL",
        help="a hub name or a folder (default: %(default)s)",
    )
    who.add_argument("--fast", action="store_true", help="transcribe in bfloat16")
    who.add_argument(
        "--real-clips",
        type=_count(0),
        default=90,
        metavar="N",
        help="most clips of the voices, and of actors, to compare with (default: %(default)s)",
    )
    who.add_argument(
        "--cache", type=options.path, metavar="DIR", help="default: $EMOTTS_CACHE, or the user's cache folder"
    )


def run(args: argparse.Namespace) -> int:
    from etils import epath

    from emotts_jax.evaluation import page
    from emotts_jax.evaluation.evaluate import Evaluation, Source, evaluate
    from emotts_jax.evaluation.selection import Selection
    from emotts_jax.files.atomic import require_own, write_text

    against = Source(args.against_audio, audio=True) if args.against_audio else None
    if args.against:
        against = Source(None if args.against == "bundled" else args.against)
    asked = Evaluation(
        source=Source(args.audio, audio=True) if args.audio else Source(args.checkpoint),
        against=against,
        data=args.data,
        requests=args.requests,
        selection=Selection(
            _names(args.voices),
            _names(args.emotions),
            tuple(args.intensities),
            args.emotion_voice,
            args.sentences,
            args.built_in,
        ),
        listeners=tuple(name.casefold() for name in _names(args.listeners) if name.casefold() != "none"),
        whisper_model=args.whisper,
        fast=args.fast,
        real_clips=args.real_clips,
        requirements=tuple(args.require),
        cache=args.cache,
    )
    out = epath.Path(args.out)
    require_own(out / "report.json", '"requirements": [')
    require_own(out / "report.html", "<title>emotts eval")
    out.mkdir(parents=True, exist_ok=True)
    report = evaluate(asked, args.out)
    write_text(out / "report.json", report.to_json())
    write_text(out / "report.html", page.render(report))
    print(report.to_text())
    print(f"Figures by voice and emotion, and clips to hear: {out / 'report.html'}")
    return NOT_MET if not report.met else CLIPS_FAILED if report.failures else 0


def _names(words: list[str]) -> tuple[str, ...]:
    """Commas separate names too, except in a mix such as happy:0.7,sad:0.3."""
    return tuple(
        n.strip() for word in words for n in ([word] if ":" in word else word.split(",")) if n.strip()
    )


def _count(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return count
