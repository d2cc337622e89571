#!/usr/bin/env python3
"""Times the pack `garbage` against ast-grep with the 40 rules, warm, and on ten times the source.

Each copy of the corpus is a package in each language, as the parts of a monorepo are.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from measure import Command, Cost, committed_copy, interleave, output_of

HERE = Path(__file__).resolve().parent
MANIFESTS = {
    "package.json": '{"name": "NAME", "private": true}\n',
    "pyproject.toml": '[project]\nname = "NAME"\n',
    "go.mod": "module example.com/NAME\n",
    "Cargo.toml": '[package]\nname = "NAME"\n',
}
# A younger file is read again, whatever the cache says of it.
SETTLING_SECONDS = 4


def monorepo(corpus: Path, folder: Path, copies: int) -> Path:
    """Make a repository with this many copies of the corpus."""
    loose = folder / "loose"
    for name in (f"part{number}" for number in range(copies)):
        shutil.copytree(corpus, loose / name, ignore=shutil.ignore_patterns(".git"))
        for manifest, text in MANIFESTS.items():
            (loose / name / manifest).write_text(text.replace("NAME", name))
    repository = committed_copy(loose, folder / "repository")
    shutil.rmtree(loose)
    time.sleep(SETTLING_SECONDS)
    return repository


def count(command: Command, repository: Path) -> int:
    """Count the findings, which must be the same from the cache."""
    cold, warm = (json.loads(output_of(command, repository))["findings"] for _ in range(2))
    if cold != warm:
        sys.exit("the findings differ once they come from the cache")
    return len(cold)


def print_row(name: str, findings: int, cost: Cost, base: Cost, against: str) -> None:
    times = f"{cost.cpu:.2f} s, {cost.wall:.2f} s"
    ratio = f"{cost.cpu / base.cpu:.2f}× {against}"
    print(f"| {name} | {findings} | {times} | {ratio} | {cost.peak:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus.sh filled")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()

    rules = HERE / "ast-grep/sgconfig.yml"
    peer: Command = ["ast-grep", "scan", "--config", rules, "--json=stream", "."]
    warm: Command = [args.goldsweep.resolve(), "check", "--select", "garbage/*", "--format", "json"]
    # A first run also fills the cache, which takes time and memory.
    cold: Command = ["sh", "-c", 'rm -rf "$GOLDSWEEP_CACHE_DIR" && exec "$@"', "sh", *warm]
    print("| Run | Findings | CPU, wall | CPU | Peak |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GOLDSWEEP_CACHE_DIR"] = str(Path(scratch, "cache"))
        one = monorepo(args.corpus, Path(scratch, "one"), 1)
        findings = count(warm, one)
        theirs, first, again = interleave([peer, cold, warm], one, args.runs)
        print_row("Cold", findings, first, theirs, "ast-grep")
        print_row("Warm", findings, again, first, "cold")

        many = monorepo(args.corpus, Path(scratch, "many"), args.copies)
        large, large_again = interleave([cold, warm], many, 1)
        findings = count(warm, many)
        print_row(f"{args.copies} copies, cold", findings, large, first, "one copy")
        print_row(f"{args.copies} copies, warm", findings, large_again, again, "one copy")


if __name__ == "__main__":
    main()
