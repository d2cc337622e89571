#!/usr/bin/env python3
"""Shows how time and memory grow with ten times the source, rules, findings, history or repairs."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Command, interleave, output_of

HERE = Path(__file__).resolve().parent
# Fills an empty folder, at a scale.
Case = Callable[[Path, int], None]
SWEEP = "Sweep: 1,000 files with a repair each"
MAX_SWEEP_GROWTH = 13


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_rule(folder: Path, name: str, more: str = "") -> None:
    matcher = f"[syntax]\nlanguage = 'python'\nrule.pattern = '{name}($$$ARGS)'"
    write(folder / f".goldsweep/rules/{name}.toml", f"message = 'No.'\n{matcher}\n{more}")


def findings(folder: Path, scale: int) -> None:
    write_rule(folder, "old")
    for number in range(1000 * scale):
        write(folder / f"p{number % 50}/m{number}.py", "".join(f"old({n})\n" for n in range(20)))


def repairs(folder: Path, scale: int) -> None:
    """One finding with a safe repair in each file, and 20 files in each folder."""
    write_rule(folder, "old", "[repair]\nsafety = 'safe'\nreplace = 'fresh($$$ARGS)'\n")
    for number in range(1000 * scale):
        write(folder / f"p{number // 20}/m{number}.py", f"old({number})\n")
    output_of(["git", "init", "-q"], folder)


def history(folder: Path, scale: int) -> None:
    """Guidance whose 50 paths were deleted at even steps of a long history."""
    commits, step = 5000 * scale, 100 * scale

    def put(path: str, text: str) -> str:
        return f"M 644 inline {path}\ndata {len(text)}\n{text}\n"

    first = put("AGENTS.md", "".join(f"Read `src/m{n}.py`.\n\n" for n in range(50)))
    first += "".join(put(f"src/m{n}.py", f"x = {n}") for n in range(51))
    stream = []
    for number in range(commits):
        change = f"D src/m{number // step}.py\n" if number % step == 1 else put("n", str(number))
        header = f"commit refs/heads/main\ncommitter A <a@example.invalid> {number + 1} +0000\n"
        stream.append(f"{header}data 0\n{change if number else first}")
    output_of(["git", "init", "-q", "-b", "main"], folder)
    source = "".join(stream).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=source, check=True)
    output_of(["git", "reset", "-q", "--hard"], folder)


def cases(corpus: Path, goldsweep: Path) -> dict[str, Case]:
    def source(folder: Path, scale: int) -> None:
        for number in range(scale):
            shutil.copytree(corpus, folder / f"copy{number}")
        output_of([goldsweep, "import", HERE / "ast-grep/sgconfig.yml"], folder)

    def rules(folder: Path, scale: int) -> None:
        shutil.copytree(corpus / "python", folder / "python")
        for number in range(100 * scale):
            write_rule(folder, f"retired_call_{number}")

    def baseline(folder: Path, scale: int) -> None:
        findings(folder, scale)
        output_of([goldsweep, "baseline", "--no-cache"], folder)

    return {
        "Source: the corpus, with its 40 rules": source,
        "Rules: 100, on the corpus's Python": rules,
        "Findings: 20,000": findings,
        "Baseline: 20,000 lines": baseline,
        "History: 5,000 commits": history,
        SWEEP: repairs,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus.sh filled")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--only", default="", help="the cases whose name starts with this")
    args = parser.parse_args()
    goldsweep = args.goldsweep.resolve()
    print("| At 1× | CPU at 1× | CPU at 10× | Growth | Peak at 1× | Peak at 10× |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, case in cases(args.corpus, goldsweep).items():
        if not name.startswith(args.only):
            continue
        costs = []
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["GOLDSWEEP_CACHE_DIR"] = str(Path(scratch, "cache"))
                folder = Path(scratch, "repository")
                folder.mkdir()
                case(folder, scale)
                job = ["sweep"] if name == SWEEP else ["check", "--format", "json"]
                command: Command = [goldsweep, *job, "--no-cache"]
                costs += interleave([command], folder, args.runs)
        small, large = costs
        times = f"{small.cpu:.2f} s | {large.cpu:.2f} s | {large.cpu / small.cpu:.1f}×"
        print(f"| {name} | {times} | {small.peak:.0f} MB | {large.peak:.0f} MB |", flush=True)
        if name == SWEEP and large.cpu > small.cpu * MAX_SWEEP_GROWTH:
            sys.exit(f"The sweep grows more than {MAX_SWEEP_GROWTH} times.")


if __name__ == "__main__":
    main()
