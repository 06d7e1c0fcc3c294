"""Times every feature through the API, the command line and the server, beside its peers.

python tools/bench.py ../shared [--parts cold decode] [--scale 0.1]

Needs the extras `dev` and `peers`. The exit status is 1 if a goal is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import bench_front_end
import bench_prepare
import bench_server
import bench_synthesis
from bench_setup import Figure, Setup

# The server's warm-up comes early, since it leaves every program in the cache.
PARTS = {
    "server": bench_server.server,
    "api": bench_synthesis.api,
    "cold": bench_synthesis.cold,
    "lengths": bench_synthesis.lengths,
    "decode": bench_synthesis.decode,
    "book": bench_synthesis.book,
    "text": bench_front_end.text,
    "prepare": bench_prepare.prepare,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "shared", type=Path, help="holds speech/cmu_arctic, text/helsinki_prosody and text/cpp"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--scale", type=float, default=1.0, help="of every input; the goals are for 1")
    parser.add_argument("--checkpoint")
    args = parser.parse_args()

    goals: list[Figure] = []
    print("| Work | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(args.shared.resolve(), args.checkpoint, args.scale, Path(scratch))
        for part in args.parts:
            for figure in PARTS[part](setup):
                print(f"| {figure.work} | {figure.measured} |", flush=True)
                goals += [figure] if figure.goal else []
    print("\n| Work | Goal | Measured | Met |\n|---|---|---|---|")
    for figure in goals:
        print(f"| {figure.work} | {figure.goal} | {figure.measured} | {'yes' if figure.is_met else 'NO'} |")
    return 0 if all(figure.is_met for figure in goals) else 1


if __name__ == "__main__":
    sys.exit(main())
