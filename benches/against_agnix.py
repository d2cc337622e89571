#!/usr/bin/env python3
"""Times a bare goldsweep against agnix, in each of some clones."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from measure import interleave, output_of, print_header, print_row

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    ours = args.goldsweep.resolve()
    print_header(output_of(["agnix", "--version"], HERE).strip())
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GOLDSWEEP_CACHE_DIR"] = cache
        for clone in args.clones:
            found = len(json.loads(output_of([ours, "--format", "json"], clone))["findings"])
            commands = [["agnix", "."], [ours, "--no-cache"], [ours]]
            peer, cold, warm = interleave(commands, clone, args.runs)
            print_row(f"{clone.name}, no cache", found, peer, cold)
            print_row(f"{clone.name}, warm cache", found, peer, warm)


if __name__ == "__main__":
    main()
