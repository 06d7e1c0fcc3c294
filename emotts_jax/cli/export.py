"""`emotts export`."""

import argparse

from emotts_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_checkpoint(parser)
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument(
        "--dtype", choices=("float16", "float32"), default="float16", help="of the weights (default: float16)"
    )
    parser.add_argument("--stablehlo", action="store_true", help="also write the two speaking programs")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export in DIR")


def run(args: argparse.Namespace) -> int:
    from emotts_jax.checkpoint.export import check_destination, export, for_speaking
    from emotts_jax.checkpoint.load import load

    check_destination(args.out, args.overwrite)
    bundle, programs = load(args.checkpoint), None
    if args.stablehlo:
        from emotts_jax.synthesis.stablehlo import speaking_programs

        # From the rounded weights, so that the programs and the export say the same.
        programs = speaking_programs(for_speaking(bundle, args.dtype))
    size = export(bundle, args.out, dtype=args.dtype, programs=programs, overwrite=args.overwrite)
    print(f"Exported step {bundle.step} to {args.out}: {size / 1e6:.1f} MB.")
    return 0
