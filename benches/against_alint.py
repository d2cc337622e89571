#!/usr/bin/env python3
"""Checks that goldsweep flags the files that alint flags, rule for rule, and times both."""

import argparse
import json
import sys
from pathlib import Path

from measure import Command, interleave, output_of, print_header, print_row

HERE = Path(__file__).resolve().parent
RULES = HERE / "alint"

# The rule and the path: alint reports only the first match in a file, and goldsweep each one.
Flagged = set[tuple[str, str]]


def alint_flagged(output: str) -> Flagged:
    return {
        (result["id"], violation["path"])
        for result in json.loads(output)["results"]
        for violation in result["violations"]
    }


def goldsweep_flagged(output: str) -> Flagged:
    return {(found["rule"], found["path"]) for found in json.loads(output)["findings"]}


def commands(ids: list[str], goldsweep: Path) -> tuple[Command, Command]:
    peer: Command = ["alint", "check", "--config", RULES / "alint.yml", "--format", "json"]
    ours: Command = [goldsweep, "check", "--rules", RULES, "--format", "json", "--no-cache"]
    return (
        [*peer, *(f"--only={rule}" for rule in ids)],
        [*ours, *(f"--select={rule}" for rule in ids)],
    )


def ids_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.rglob("*.toml"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus.sh filled")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()

    layout = ids_in(RULES / "layout")
    sets = {
        "Layout, names only": [rule for rule in layout if not rule.startswith("max-")],
        "Layout": layout,
        "Text": ids_in(RULES / "text"),
        "Both": ids_in(RULES),
    }
    print_header(output_of(["alint", "--version"], HERE).split(" (")[0].strip())
    for name, ids in sets.items():
        peer, ours = commands(ids, args.goldsweep.resolve())
        expected = alint_flagged(output_of(peer, args.corpus))
        found = goldsweep_flagged(output_of(ours, args.corpus))
        if found != expected:
            sys.exit(f"{name}: missed {expected - found}, and added {found - expected}")
        peer_cost, our_cost = interleave([peer, ours], args.corpus, args.runs)
        print_row(f"{name} ({len(ids)})", len(expected), peer_cost, our_cost)


if __name__ == "__main__":
    main()
