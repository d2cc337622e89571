#!/usr/bin/env python3
"""Checks that goldsweep finds all that ast-grep finds, range for range, and times both.

Each difference must lie in code that ast-grep does not parse.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from measure import Command, committed_copy, interleave, output_of, print_header, print_row

HERE = Path(__file__).resolve().parent
RULES = HERE / "ast-grep"

# The rule, the path, and the line and column of the start and of the end.
Place = tuple[str, str, int, int, int, int]
Ranges = Counter[Place]

UNPARSED = "in files that ast-grep cannot parse in full"
EMBEDDING = {".vue", ".svelte", ".astro", ".ipynb"}
LANGUAGES = {".go": "go", ".py": "python", ".rs": "rust", ".ts": "typescript", ".tsx": "tsx"}


def ast_grep_ranges(output: str) -> Ranges:
    return Counter(
        (
            found["ruleId"],
            found["file"].removeprefix("./"),
            found["range"]["start"]["line"] + 1,
            found["range"]["start"]["column"] + 1,
            found["range"]["end"]["line"] + 1,
            found["range"]["end"]["column"] + 1,
        )
        for found in map(json.loads, output.splitlines())
    )


def goldsweep_ranges(output: str) -> Ranges:
    return Counter(
        (
            found["rule"],
            found["path"],
            found["start"]["line"],
            found["start"]["column"],
            found["end"]["line"],
            found["end"]["column"],
        )
        for found in json.loads(output)["findings"]
    )


@cache
def nodes(rule: str, path: str, corpus: Path) -> Ranges:
    """The nodes of one file that fit a rule object, as ast-grep parses it."""
    language = LANGUAGES.get(Path(path).suffix)
    if language is None:
        return Counter()
    inline = f"{{id: node, language: {language}, rule: {rule}}}"
    command: Command = ["ast-grep", "scan", "--inline-rules", inline, "--json=stream", path]
    return ast_grep_ranges(output_of(command, corpus))


def cause_of(extra: Place, corpus: Path) -> str | None:
    """Why ast-grep cannot have this finding, going by its own syntax tree."""
    path, start, end = extra[1], extra[2:4], extra[4:6]
    suffix = Path(path).suffix
    if suffix in EMBEDDING:
        return "in components and notebooks"
    if suffix not in LANGUAGES and (corpus / path).read_bytes().startswith(b"#!"):
        return "in scripts known by their shebang"
    if suffix == ".rs":
        arguments = nodes("{kind: token_tree, inside: {kind: macro_invocation}}", path, corpus)
        if any(node[2:4] < start and end < node[4:6] for node in arguments):
            return "in the arguments of macros"
    if nodes("{kind: ERROR}", path, corpus):
        return UNPARSED
    return None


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


def compare(name: str, peer: Command, ours: Command, corpus: Path, runs: int) -> Counter[str]:
    """Print one row, and return the number of further findings for each cause."""
    expected = ast_grep_ranges(output_of(peer, corpus))
    # The second run is the first that a cache can answer.
    for _ in range(2):
        found = goldsweep_ranges(output_of(ours, corpus))
        causes = {extra: cause_of(extra, corpus) for extra in found - expected}
        stray = [extra for extra, cause in causes.items() if cause is None or extra in expected]
        # After a syntax error, ast-grep may start a match in the wrong place.
        ends = {place[:2] + place[4:] for place in expected - found}
        moved = [
            extra
            for extra, cause in causes.items()
            if cause == UNPARSED and extra[:2] + extra[4:] in ends
        ]
        causes.update(dict.fromkeys(moved, "that ast-grep starts elsewhere, after a syntax error"))
        if stray or (expected - found).total() != len(moved):
            sys.exit(f"{name}: missed {expected - found}, and added without cause {stray}")
    peer_cost, our_cost = interleave([peer, ours], corpus, runs)
    print_row(name, expected.total(), peer_cost, our_cost)
    return Counter(causes[extra] or "" for extra in (found - expected).elements())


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
                extras = compare(f"{label}, warm cache", peer, ours, corpus, args.runs)
    print()
    for cause, count in extras.most_common():
        print(f"goldsweep also finds {count} {cause}.")


if __name__ == "__main__":
    main()
