#!/usr/bin/env python3
"""Times the checks of one edit against `git status`, and a warm report against a cold check."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Command, interleave, output_of

HERE = Path(__file__).resolve().parent
AUTHOR = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]


def adopt(clone: Path, ours: Path, packs: list[str], importers: str, banned: str) -> None:
    """Commit a config, two rules that span files, and their baseline."""
    rules = clone / ".goldsweep/rules"
    rules.mkdir(parents=True, exist_ok=True)
    (clone / "goldsweep.toml").write_text(f"packs = {json.dumps(packs)}\n")
    (rules / "boundary.toml").write_text(
        f'message = "Do not reach $TO."\nfiles = "{importers}"\n'
        f'[imports]\nban = "{banned}"\nindirect = true\n'
    )
    (rules / "dates.toml").write_text('message = "Use date-fns."\n[dependency]\nban = "moment"\n')
    output_of([ours, "baseline"], clone)
    output_of(["git", "add", "-A"], clone)
    output_of(["git", *AUTHOR, "commit", "-qm", "Adopt goldsweep"], clone)


def after_an_edit(command: Command, clone: Path, file: Path) -> float:
    """Give the wall time of the command, after an edit that no earlier run has seen."""
    file.write_text(f"// {time.time_ns()}\n{file.read_text()}")
    if "--staged" in command:
        output_of(["git", "add", file], clone)
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(clone),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(file)},
    }
    started = time.perf_counter()
    subprocess.run(
        command, cwd=clone, input=json.dumps(event), text=True, capture_output=True, check=True
    )
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a TypeScript repository, which is cloned")
    parser.add_argument("--edit", default="apps/webapp/app/components/primitives/Buttons.tsx")
    parser.add_argument("--importers", default="apps/webapp/app/components/**")
    parser.add_argument("--banned", default="apps/webapp/app/db.server.ts")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()

    ours = args.goldsweep.resolve()
    commands: dict[str, Command] = {
        "git status": ["git", "status"],
        "hook": [ours, "hook"],
        "check --staged": [ours, "check", "--staged"],
        "check --since": [ours, "check", "--since", "HEAD"],
    }
    print("| Packs | Command | Wall | Times the first |\n|---|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GOLDSWEEP_CACHE_DIR"] = str(Path(scratch, "cache"))
        clone = Path(scratch, "clone").resolve()
        output_of(["git", "clone", "-q", "--shared", "-n", args.repository.resolve(), clone], HERE)
        output_of(["git", "read-tree", "HEAD"], clone)
        output_of(["git", "checkout-index", "-afuq"], clone)
        for packs in (["typescript"], ["typescript", "garbage"]):
            adopt(clone, ours, packs, args.importers, args.banned)
            rounds = [
                [after_an_edit(command, clone, clone / args.edit) for command in commands.values()]
                for _ in range(args.runs + 1)
            ]
            medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
            print_rows(packs, dict(zip(commands, medians, strict=True)))
            if "garbage" not in packs:
                pair: list[Command] = [[ours, "check", "--no-cache"], [ours, "report"]]
                output_of(pair[1], clone)
                cold, warm = interleave(pair, clone, 3)
                print_rows(packs, {"check --no-cache": cold.wall, "report": warm.wall})


def print_rows(packs: list[str], times: dict[str, float]) -> None:
    first = next(iter(times.values()))
    for name, wall in times.items():
        row = [", ".join(packs), f"`{name}`", f"{wall * 1000:.0f} ms", f"{wall / first:.1f}"]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
