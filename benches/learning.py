"""Measures `goldsweep learn` on the real commits that learning.tsv lists.

A migration's files are dealt into two halves. One half becomes a fix commit, from which goldsweep
learns; the drafts then check the other half as it was before, and the whole commit as it was after.
A feature commit is learnt from whole, and should yield nothing. docs/figures.md has the results.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import output_of

EXTENSIONS = {"python": (".py",), "typescript": (".ts", ".tsx"), "rust": (".rs",), "go": (".go",)}
HUNK = re.compile(r"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n", re.MULTILINE)
COMMENT = re.compile(r"\s*(//|/\*|\*( |/|$)|#(?!\[)|$)")
IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "bench"), ("EMAIL", "bench@example.invalid"))
}


@dataclass(frozen=True)
class Edit:
    """A hunk that changes or deletes code, with the tokens that it adds and removes."""

    path: str
    old_lines: range
    tokens: frozenset[str]


@dataclass(frozen=True)
class Score:
    found: int
    edits: int
    found_of_theme: int
    edits_of_theme: int
    on_corrected: int


def git(clone: Path, *args: str, stdin: str = "") -> str:
    command = ["git", "-C", str(clone), "-c", "core.quotePath=false", "--literal-pathspecs", *args]
    run = subprocess.run(
        command, input=stdin.encode(), capture_output=True, check=True, env=os.environ | IDENTITY
    )
    return run.stdout.decode(errors="replace")


def tokens_of(lines: Sequence[str]) -> Counter[str]:
    code = (line for line in lines if not COMMENT.match(line))
    return Counter(token for line in code for token in re.findall(r"\w+|[^\w\s,;]", line))


def read_diff(clone: Path, commit: str, path: str) -> tuple[list[Edit], set[int]]:
    """Give a file's edits, and the numbers of the lines that the commit wrote."""
    parts = HUNK.split(git(clone, "diff", "-U0", f"{commit}^", commit, "--", path))[1:]
    edits, written = [], set[int]()
    for old_start, new_start, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        old, new = ([it[1:] for it in body.split("\n") if it[:1] == sign] for sign in "-+")
        written.update(range(int(new_start), int(new_start) + len(new)))
        before, after = tokens_of(old), tokens_of(new)
        if before and before != after:
            changed = [f"-{it}" for it in before - after] + [f"+{it}" for it in after - before]
            lines = range(int(old_start), int(old_start) + len(old))
            edits.append(Edit(path, lines, frozenset(changed)))
    return edits, written


def deal(edits: Sequence[Edit]) -> set[str]:
    """Choose the files to learn from: each in turn goes to the half that has fewer edits."""
    halves: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
    for path, count in sorted(Counter(edit.path for edit in edits).items()):
        min(halves, key=Counter.total)[path] = count
    return set(halves[0])


def commit_half(clone: Path, commit: str, paths: set[str]) -> str:
    git(clone, "read-tree", f"{commit}^")
    git(clone, "update-index", "--index-info", stdin=git(clone, "ls-tree", commit, "--", *paths))
    tree = git(clone, "write-tree", "--missing-ok").strip()
    message = git(clone, "log", "-1", "--format=%B", commit)
    return git(clone, "commit-tree", "-p", f"{commit}^", tree, stdin=message).strip()


def learn(goldsweep: Path, clone: Path, fix: str, out: Path) -> list[str]:
    """Give the ids of the drafts."""
    out.mkdir()
    command = [goldsweep, "learn", f"{fix}^", fix, "--out", out, "--no-record"]
    # Exit code 2 may only mean that the clone lacks some large file.
    run = subprocess.run([str(it) for it in command], cwd=clone, capture_output=True, check=False)
    if not run.stdout:
        sys.exit(f"learn failed on {fix}:\n{run.stderr.decode()}")
    return sorted(draft.stem for draft in out.glob("*.toml"))


def flagged(
    goldsweep: Path, clone: Path, commit: str, paths: set[str], drafts: Path
) -> list[tuple[str, range]]:
    """Give the lines of each finding of the drafts in these files of a commit."""
    ids = ",".join(draft.stem for draft in drafts.glob("*.toml"))
    if not ids:
        return []
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(git(clone, "show", f"{commit}:{path}"))
        options = ["--select", ids, "--format", "json", "--no-cache"]
        report = output_of([goldsweep, "check", "--rules", drafts, *options], Path(folder))
    findings = json.loads(report)["findings"]
    return [(it["path"], range(it["start"]["line"], it["end"]["line"] + 1)) for it in findings]


def score(goldsweep: Path, clone: Path, commit: str, language: str, out: Path) -> Score:
    listing = ["diff", "--name-only", "--no-renames", "--diff-filter=M", f"{commit}^", commit]
    paths = {it for it in git(clone, *listing).splitlines() if it.endswith(EXTENSIONS[language])}
    diffs = {path: read_diff(clone, commit, path) for path in paths}
    edits = [edit for path in sorted(paths) for edit in diffs[path][0]]
    taught = deal(edits)
    learn(goldsweep, clone, commit_half(clone, commit, taught), out)

    held = [edit for edit in edits if edit.path not in taught]
    before = flagged(goldsweep, clone, f"{commit}^", paths - taught, out)
    lines = {(path, line) for path, span in before for line in span}
    found = [edit for edit in held if any((edit.path, it) in lines for it in edit.old_lines)]
    # The theme is the token that most edits add or remove.
    theme = Counter(it for edit in edits for it in sorted(edit.tokens)).most_common(1)[0][0]
    after = flagged(goldsweep, clone, commit, paths, out)
    return Score(
        len(found),
        len(held),
        sum(theme in edit.tokens for edit in found),
        sum(theme in edit.tokens for edit in held),
        sum(span.start in diffs[path][1] for path, span in after),
    )


def share(found: int, total: int) -> str:
    return f"{found} of {total} ({found / max(total, 1):.0%})"


def print_score(name: str, it: Score) -> None:
    shares = f"{share(it.found, it.edits)} | {share(it.found_of_theme, it.edits_of_theme)}"
    print(f"| {name} | {shares} | {it.on_corrected} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goldsweep", type=Path)
    parser.add_argument("clones", type=Path, nargs="+", help="clones with history, left unchanged")
    parser.add_argument("--set", default="first", help="which set of learning.tsv")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the drafts")
    args = parser.parse_args()
    goldsweep = args.goldsweep.resolve()
    with Path(__file__).with_suffix(".tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["set"] == args.set]
    clones = {clone.resolve().name: clone.resolve() for clone in args.clones}
    if missing := {row["repository"].split("/")[1] for row in rows} - set(clones):
        sys.exit(f"Also give clones named: {', '.join(sorted(missing))}")

    print("| Commit | Held-out edits found | Of the theme | Matches on corrected lines |")
    print("|---|---:|---:|---:|")
    scores, features = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        drafts = (args.keep or Path(scratch, "drafts")).resolve()
        drafts.mkdir()
        for row in rows:
            name, commit = row["repository"].split("/")[1], row["commit"]
            clone = Path(scratch, name)
            if not clone.exists():
                git(Path(scratch), "clone", "--shared", "--no-checkout", str(clones[name]), name)
            if row["kind"] == "feature":
                features[f"{name} {commit}"] = learn(goldsweep, clone, commit, drafts / commit)
            else:
                scores.append(score(goldsweep, clone, commit, row["language"], drafts / commit))
                print_score(f"{name} {commit} ({row['language']}, {row['kind']})", scores[-1])
    print_score("All", Score(*map(sum, zip(*(vars(it).values() for it in scores), strict=True))))
    mean = sum(it.found / max(it.edits, 1) for it in scores) / max(len(scores), 1)
    print(f"\nMean over {len(scores)} commits: {mean:.0%}")
    print(f"Drafts from {len(features)} feature commits: {sum(map(len, features.values()))}")
    for name, ids in features.items():
        if ids:
            print(f"  {name}: {', '.join(ids)}")


if __name__ == "__main__":
    main()
