"""The entry point: picks the subcommand, and turns a user's mistake into one line and an exit status."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import emotts_jax
from emotts_jax.cli.huge_pages import restart_with_huge_pages
from emotts_jax.errors import InputError, InputWarning

COMMANDS = {
    "say": "speak a text",
    "decode": "speak a table or a file of lines",
    "voices": "list a model's voices and emotions",
    "phonemize": "show how each line of standard input is read",
    "serve": "serve the HTTP API and the studio page",
    "quickstart": "prepare, train and decode on an embedded corpus",
    "prepare": "turn corpora into a data set",
    "align": "write a TextGrid for each clip",
    "label": "label clips with emotions and speakers",
    "train": "train a model, or resume",
    "adapt": "add a voice or an emotion to a model",
    "eval": "score a model or a folder of audio",
    "export": "write a small bundle for speaking",
    "launch": "start training on a TPU slice",
}
_TRAINING_COMMANDS = ("train", "adapt", "quickstart")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_OVERRIDE = "--config."
_USER_ERROR, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="emotts", description=emotts_jax.__doc__)
    parser.add_argument("--version", action="version", version=emotts_jax.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            command = importlib.import_module(f"emotts_jax.cli.{name}")
            command.add_arguments(subparser)
    words, overrides = take_overrides(words)
    args = parser.parse_args(words)
    if overrides and not hasattr(args, "config"):
        parser.error(f"{args.command} takes no {_OVERRIDE}* settings")
    args.overrides = overrides
    if argv is None and args.command in _TRAINING_COMMANDS:
        restart_with_huge_pages()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # JAX's import and a plan's parts are many small objects with few cycles: collecting often only costs.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Nor is it worth searching them for cycles as the process ends.
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return command.run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError, ImportError) as error:
        print(f"emotts {args.command}: error: {error}", file=sys.stderr)
        return _USER_ERROR
    except KeyboardInterrupt:
        print(f"emotts {args.command}: interrupted; what was finished is kept.", file=sys.stderr)
        return _INTERRUPTED


def take_overrides(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Splits off `--config.a.b=x` and `--config.a.b x`, up to a `--`."""
    rest, overrides, remaining = [], {}, iter(words)
    for word in remaining:
        if word == "--":
            rest += [word, *remaining]
        elif word.startswith(_OVERRIDE):
            key, equals, value = word.removeprefix(_OVERRIDE).partition("=")
            overrides[key] = value if equals else next(remaining, "")
        else:
            rest.append(word)
    return rest, overrides


def _show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    kind = "warning" if issubclass(category, InputWarning) else category.__name__
    print(f"emotts: {kind}: {message}", file=sys.stderr)
