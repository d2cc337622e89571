"""Times commands against each other, interleaved so that noise falls on all alike."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """Seconds of CPU and of wall time, and peak memory in MB."""

    cpu: float
    wall: float
    peak: float


def output_of(command: Command, folder: Path) -> str:
    """Run a linter, for which exit code 1 only means findings."""
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"{command[0]} failed with {run.returncode}:\n{run.stderr}")
    return run.stdout


def committed_copy(corpus: Path, folder: Path) -> Path:
    """Copy the corpus into a git repository, as users have their code."""
    shutil.copytree(corpus, folder)
    author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "--force", "."], [*author, "commit", "-qm", "Corpus"]):
        output_of(["git", *step], folder)
    return folder


def cost_of(command: Command, folder: Path) -> Cost:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed during a timed run")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024 / 1e6)


def interleave(commands: Sequence[Command], folder: Path, runs: int) -> list[Cost]:
    """Give each command's median times and highest peak."""
    rounds = [[cost_of(command, folder) for command in commands] for _ in range(runs)]
    return [
        Cost(
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.wall for cost in costs),
            max(cost.peak for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def print_header(peer: str) -> None:
    print(f"| Rules | Findings | {peer} CPU, wall | goldsweep CPU, wall | CPU | Wall | Peak |")
    print("|---|---:|---:|---:|---:|---:|---:|")


def print_row(name: str, findings: int, peer: Cost, ours: Cost) -> None:
    times = " | ".join(f"{cost.cpu:.3f} s, {cost.wall:.3f} s" for cost in (peer, ours))
    ratios = f"{peer.cpu / ours.cpu:.1f}× | {peer.wall / ours.wall:.1f}×"
    print(f"| {name} | {findings} | {times} | {ratios} | {ours.peak:.0f} MB |", flush=True)
