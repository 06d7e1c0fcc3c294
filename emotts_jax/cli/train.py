"""`emotts train`."""

import argparse

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        required=True,
        metavar="NAME_OR_FILE",
        help="smoke, small, base or a file; change any setting with --config.a.b=x",
    )
    parser.add_argument(
        "--data", type=options.path, required=True, metavar="DATA", help="a data set from `emotts prepare`"
    )
    parser.add_argument(
        "--workdir", type=options.path, required=True, metavar="DIR", help="receives checkpoints and metrics"
    )
    parser.add_argument("--steps", metavar="N", help="stop at this step")
    parser.add_argument("--minutes", metavar="M", help="stop after this much wall time")
    add_host_arguments(parser)


def add_host_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("several hosts, each running the same command")
    group.add_argument("--distributed", action="store_true", help="detect a TPU slice, GKE or Slurm")
    group.add_argument("--coordinator", metavar="HOST:PORT", help="process 0's address; nothing is detected")
    group.add_argument("--processes", type=int, metavar="N", help="with --coordinator: how many there are")
    group.add_argument("--process-id", type=int, metavar="I", help="with --coordinator: this one, from 0")


def run(args: argparse.Namespace) -> int:
    from emotts_jax.files.config import load_config

    stops = {name: getattr(args, name) for name in ("steps", "minutes") if getattr(args, name) is not None}
    config = load_config(args.config, args.overrides | stops)

    from emotts_jax.training import hosts
    from emotts_jax.training.loop import train

    hosts.join(args.distributed, args.coordinator, args.processes, args.process_id)
    train(config, args.data, args.workdir)
    return 0
