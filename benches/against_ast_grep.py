#!/usr/bin/env python3
"""Checks that goldsweep finds what ast-grep finds, range for range, and times both."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import Command, committed_copy, interleave, output_of, print_header, print_row

HERE = Path(__file__).resolve().parent
RULES = HERE / "ast-grep"

# The rule, the path, and the line and column of the start and of the end.
Ranges = Counter[tuple[str | int, ...]]


def ast_grep_ranges(output: str) -> Ranges:
    return Counter(
        (
            found["ruleId"],
            found["file"].removeprefix("./"),
            *(
                found["range"][side][unit] + 1
                for side in ("start", "end")
                for unit in ("line", "column")
            ),
        )
        for found in map(json.loads, output.splitlines())
    )


def goldsweep_ranges(output: str) -> Ranges:
    return Counter(
        (
            found["rule"],
            found["path"],
            *(found[side][unit] for side in ("start", "end") for unit in ("line", "column")),
        )
        for found in json.loads(output)["findings"]
    )


def prepare(ids: list[str], folder: Path, goldsweep: Path) -> tuple[Command, Command]:
    """Give each tool a folder with just these rules, and return the two commands."""
    (folder / "rules").mkdir(parents=True)
    config = shutil.copy(RULES / "sgconfig.yml", folder)
    for rule in ids:
        shutil.copy(RULES / "rules" / f"{rule}.yml", folder / "rules")
    output_of([goldsweep, "import", config, "--out", "imported"], folder)
    return (
        ["ast-grep", "scan", "--config", config, "--json=stream", "."],
        [goldsweep, "check", "--rules", folder / "imported", "--format", "json"],
    )


def compare(name: str, peer: Command, ours: Command, corpus: Path, runs: int) -> None:
    expected = ast_grep_ranges(output_of(peer, corpus))
    # The second run is the first that a cache can answer.
    for _ in range(2):
        found = goldsweep_ranges(output_of(ours, corpus))
        if found != expected:
            sys.exit(f"{name}: missed {expected - found}, and added {found - expected}")
    peer_cost, our_cost = interleave([peer, ours], corpus, runs)
    print_row(name, expected.total(), peer_cost, our_cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus.sh filled")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    sets = {"all": sorted(path.stem for path in (RULES / "rules").glob("*.yml"))}
    sets.update(json.loads((RULES / "sets.json").read_text()))
    print_header(output_of(["ast-grep", "--version"], HERE).strip())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GOLDSWEEP_CACHE_DIR"] = str(Path(scratch, "cache"))
        corpus = committed_copy(args.corpus, Path(scratch, "corpus"))
        for name, ids in sets.items():
            peer, ours = prepare(ids, Path(scratch, name), args.goldsweep.resolve())
            label = f"`{name}` ({len(ids)})"
            compare(f"{label}, no cache", peer, [*ours, "--no-cache"], corpus, args.runs)
            if name == "all":
                compare(f"{label}, warm cache", peer, ours, corpus, args.runs)


if __name__ == "__main__":
    main()
