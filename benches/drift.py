"""Measures how much of the drift that maintainers later corrected goldsweep would have reported.

`mine` labels a clone's history from git alone. `score` runs goldsweep at the parent of each
labelled commit, and counts a label as found if a dead-reference or stale-version rule gives an
error or a warning on its line and about its token.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from drift_labels import Label, load, mine, save
from measure import output_of

RULE = re.compile(r"(ai|docs)/(dead-.*|stale-version)$")
# From best to worst. Only the first counts.
OUTCOMES = ("found", "note", "other line", "missed")
Result = tuple[Label, str]


def git(folder: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=folder, text=True).strip()


def make_scratch(clone: Path, tree: Path) -> None:
    """Borrow the clone's objects but none of its refs, so that later commits stay unseen."""
    tree.mkdir()
    git(tree, "init", "-q")
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (tree / ".git/objects/info/alternates").write_text(f"{objects}\n")
    if origin := output_of(["git", "config", "remote.origin.url"], clone).strip():
        git(tree, "remote", "add", "origin", origin)


def check_out(tree: Path, commit: str) -> None:
    git(tree, "update-ref", "HEAD", commit)
    git(tree, "read-tree", "--reset", "HEAD")
    git(tree, "clean", "-ffdxq")
    # A copy may lack its largest files. They stand empty, so that links to them hold.
    subprocess.run(["git", "checkout-index", "-afu"], cwd=tree, capture_output=True, check=False)
    for path in filter(None, git(tree, "ls-files", "-dz").split("\0")):
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).touch()


def findings_of(command: Sequence[str], tree: Path) -> list[dict[str, Any]]:
    # Exit code 2 may only mean that some other file could not be read.
    run = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
    if not run.stdout:
        sys.exit(f"goldsweep failed at {git(tree, 'rev-parse', 'HEAD')}:\n{run.stderr}")
    report = json.loads(run.stdout)
    for it in report["problems"]:
        if it["kind"] in ("internal-error", "git-unavailable", "over-limit"):
            print(f"{tree.name}: {it['kind']}: {it['path']}: {it['message']}", file=sys.stderr)
    return [it for it in report["findings"] if RULE.match(it["rule"])]


def is_about(finding: dict[str, Any], token: str, lines: Sequence[str]) -> bool:
    """Tell whether a finding marks the token or a part of it, or names it."""
    start, end = finding["start"], finding["end"]
    for number, text in enumerate(lines[start["line"] - 1 : end["line"]], start["line"]):
        left = start["column"] - 1 if number == start["line"] else 0
        right = end["column"] - 1 if number == end["line"] else len(text)
        places = re.finditer(rf"(?<!\w){re.escape(token)}(?!\w)", text)
        if any(it.start() < right and left < it.end() for it in places):
            return True
    return f"`{token}`" in finding["message"]


def outcome(label: Label, findings: Sequence[dict[str, Any]], tree: Path) -> str:
    lines = (tree / label.file).read_bytes().decode("utf-8-sig", errors="replace").split("\n")
    outcomes = {"missed"}
    for it in findings:
        if it["path"] == label.file and is_about(it, label.old, lines):
            if it["start"]["line"] <= label.line <= it["end"]["line"]:
                outcomes.add("note" if it["severity"] == "note" else "found")
            elif it["severity"] != "note":
                outcomes.add("other line")
    return min(outcomes, key=OUTCOMES.index)


def score(clone: Path, labels: Sequence[Label], args: argparse.Namespace) -> list[Result]:
    commits = list(dict.fromkeys(it.commit for it in labels))
    chosen = random.Random(args.seed).sample(sorted(commits), len(commits))[: args.commits]
    command = [str(args.goldsweep.resolve()), "check", "--format", "json", "--select", args.select]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, clone.name)
        make_scratch(clone, tree)
        # In the order of history, each checkout changes least.
        for commit in filter(chosen.__contains__, commits):
            check_out(tree, f"{commit}^")
            # A symlink's target is no text.
            own = [it for it in labels if it.commit == commit and not (tree / it.file).is_symlink()]
            paths = sorted({f"./{it.file}" for it in own}) if args.labelled_files else []
            findings = findings_of([*command, *paths], tree)
            results += [(it, outcome(it, findings, tree)) for it in own]
    return results


def print_row(name: str, results: Sequence[Result]) -> None:
    commits = defaultdict[str, list[bool]](list)
    for label, result in results:
        commits[label.commit].append(result == "found")
    counts = Counter(result for _, result in results)
    found = f"{counts['found']} of {len(results)} ({counts['found'] / len(results):.0%})"
    weighted = f"{mean(map(mean, commits.values())):.0%} of {len(commits)}"
    print(f"| {name} | {found} | {weighted} | {counts['note']} | {counts['other line']} |")


def print_report(results: Sequence[Result]) -> None:
    print("| Labels | Found | Commits weighted equally | Only a note | Only on another line |")
    print("|---|---:|---:|---:|---:|")
    groupings: list[Callable[[Label], str]] = [
        lambda it: it.repository,
        lambda it: f"Kind: {it.kind}",
        lambda it: f"Layer: {it.layer}",
        lambda it: f"Proof: {it.proof}",
        lambda _: "All",
    ]
    for group_of in groupings:
        for name in sorted({group_of(label) for label, _ in results}):
            print_row(name, [it for it in results if group_of(it[0]) == name])
    print("\nNot found:")
    for it, result in results:
        if result != "found":
            place = f"{it.repository} {it.commit[:10]}^ {it.file}:{it.line}"
            print(f"{place} [{result}; {it.form}, {it.proof}] {it.old} => {it.new or '(removed)'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    mining, scoring = jobs.add_parser("mine"), jobs.add_parser("score")
    scoring.add_argument("goldsweep", type=Path)
    for job in (mining, scoring):
        job.add_argument("clones", type=Path, nargs="+", help="named as their repositories")
        about = "a folder that keeps NAME.tsv for each clone, so that it is mined once"
        job.add_argument("--labels", type=Path, required=job is mining, help=about)
    scoring.add_argument("--commits", type=int, default=20, help="at most, in each clone")
    scoring.add_argument("--seed", type=int, default=1, help="chooses the commits")
    scoring.add_argument("--select", default="ai/*,docs/*")
    scoring.add_argument("--labelled-files", action="store_true", help="check only these: faster")
    args = parser.parse_args()

    results = []
    for clone in map(Path.resolve, args.clones):
        file = args.labels and args.labels / f"{clone.name}.tsv"
        if args.job == "score" and file and file.exists():
            labels = load(file)
        else:
            labels = mine(clone)
            if file:
                args.labels.mkdir(parents=True, exist_ok=True)
                save(labels, file)
        commits = len({it.commit for it in labels})
        print(f"{clone.name}: {len(labels)} labels in {commits} commits", file=sys.stderr)
        if args.job == "score":
            results += score(clone, labels, args)
    if args.job == "score":
        print_report(results)


if __name__ == "__main__":
    main()
