"""The options that several commands share."""

import argparse
import dataclasses
from typing import TYPE_CHECKING, Any

from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_path
from emotts_jax.synthesis.request import Request

if TYPE_CHECKING:
    from emotts_jax.synthesis.output import Output
    from emotts_jax.synthesis.synthesizer import Synthesizer


def path(text: str) -> str:
    """An argument's type. An empty one, as from a shell variable that is not set, would be this folder."""
    try:
        return check_path(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit with status 1 if a clip is rejected")


def add_checkpoint(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint",
        type=path,
        metavar="PATH",
        help="a work directory, one step of it, or an export (default: bundled)",
    )


def add_speaking(parser: argparse.ArgumentParser) -> None:
    add_checkpoint(parser)
    who = parser.add_argument_group("voice and emotion")
    who.add_argument("--voice", help="a name from `emotts voices`")
    who.add_argument("--voice-from", metavar="CLIP", help="take the voice from a recording of neutral speech")
    who.add_argument("--emotion", help="a name such as angry, or a mix such as happy:0.7,sad:0.3")
    who.add_argument("--emotion-from", metavar="CLIP", help="take the emotion from a recording")
    who.add_argument("--intensity", type=float, help="from 0 (neutral) through 1 (default) to 2")
    who.add_argument(
        "--emotion-voice", help="whose emotion to borrow, or `average` (default: chosen by the text)"
    )
    how = parser.add_argument_group("delivery")
    how.add_argument("--pitch", type=float, metavar="SEMITONES")
    how.add_argument("--energy", type=float, metavar="DB")
    how.add_argument("--rate", type=float, help="2 is twice as fast")
    how.add_argument("--seconds", type=float, help="fit the speech to this length")
    how.add_argument("--seed", type=int, help="another take; the same seed gives the same take")
    how.add_argument(
        "--temperature", type=float, help="how far takes differ, 0 to 2 (default: 0.6 with --seed)"
    )
    how.add_argument("--prosody-from", metavar="CLIP", help="follow a recording of the same text")
    how.add_argument("--language", help="en, zh or ja (default: found from the text)")
    how.add_argument("--lexicon", metavar="FILE", help="your own pronunciations")
    sound = parser.add_argument_group("output")
    sound.add_argument("--sample-rate", type=int, metavar="HZ")
    sound.add_argument(
        "--loudness", type=float, metavar="LUFS", help="normalise, which evens out the emotions"
    )
    sound.add_argument("--music", metavar="FILE_SCENE_OR_AUTO", help="background music")
    sound.add_argument("--music-library", metavar="DIR", help="your own tracks, by scene")
    sound.add_argument("--griffin-lim", action="store_true", help="sound the predicted mel, not the vocoder")


def request_options(args: argparse.Namespace) -> dict[str, Any]:
    """The `Request` fields that were given, but for the text."""
    names = [field.name for field in dataclasses.fields(Request) if field.name != "text"]
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def synthesizer_of(args: argparse.Namespace) -> "Synthesizer":
    from emotts_jax.model.compilation import can_keep_programs
    from emotts_jax.synthesis.engine import FEW_BUCKETS
    from emotts_jax.synthesis.synthesizer import Synthesizer

    # What a command compiles ahead is for later commands.
    ahead = can_keep_programs()
    return Synthesizer.load(args.checkpoint, lexicon=args.lexicon, buckets=FEW_BUCKETS, ahead=ahead)


def output_of(args: argparse.Namespace) -> "Output":
    from emotts_jax.synthesis.output import Output

    return Output(args.sample_rate, args.loudness, args.music, args.music_library, args.griffin_lim)
