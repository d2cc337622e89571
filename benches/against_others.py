#!/usr/bin/env python3
"""Times goldsweep against its floor, ripgrep, against semgrep, and on one file as a hook."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from against_ast_grep import RULES, prepare
from measure import Command, committed_copy, interleave, output_of, print_header, print_row

HERE = Path(__file__).resolve().parent
# Rules that all three tools can state: the language, semgrep's pattern, and the literal it needs.
SHARED = {
    "py-no-utcnow": ("python", "$D.utcnow()", "utcnow"),
    "py-deprecated-force-text": ("python", "force_text(...)", "force_text"),
    "ts-no-date-now": ("typescript", "Date.now()", "Date.now"),
    "ts-no-eval": ("typescript", "eval(...)", "eval"),
    "go-no-context-todo": ("go", "context.TODO()", "context.TODO"),
}


def count(command: Command, folder: Path) -> int:
    return len(json.loads(output_of(command, folder))["findings"])


def against_scanners(corpus: Path, scratch: Path, goldsweep: Path, runs: int) -> None:
    ours = [*prepare(list(SHARED), scratch / "shared", goldsweep)[1], "--no-cache"]
    rules = [
        {"id": id, "languages": [language], "pattern": pattern, "message": id, "severity": "ERROR"}
        for id, (language, pattern, _) in SHARED.items()
    ]
    (scratch / "semgrep.yml").write_text(json.dumps({"rules": rules}))
    literals = [part for _, _, literal in SHARED.values() for part in ("-e", literal)]
    offline = ["--metrics=off", "--disable-version-check", "--json"]
    peers: dict[str, Command] = {
        "ripgrep": ["rg", "--fixed-strings", *literals, "."],
        "semgrep": ["semgrep", "scan", *offline, "--config", scratch / "semgrep.yml", "."],
    }
    for name, peer in peers.items():
        print_row(f"5, {name}", count(ours, corpus), *interleave([peer, ours], corpus, runs))


def as_a_hook(corpus: Path, scratch: Path, goldsweep: Path, runs: int) -> None:
    output_of([goldsweep, "import", RULES / "sgconfig.yml"], corpus)
    files = sorted(corpus.glob("python/**/*.py"), key=lambda path: (path.stat().st_size, path))
    for name, file in (("median", files[len(files) // 2]), ("99th", files[len(files) * 99 // 100])):
        event = scratch / "event.json"
        event.write_text(json.dumps({"cwd": str(corpus), "tool_input": {"file_path": str(file)}}))
        # Both start through a shell, as hooks do. An edited file is never in the cache.
        ours: Command = ["sh", "-c", 'exec "$0" hook --no-cache <"$1"', goldsweep, event]
        scan: Command = ["ast-grep", "scan", "--config", RULES / "sgconfig.yml", file]
        peer: Command = ["sh", "-c", 'exec "$@"', "sh", *scan]
        found = count([goldsweep, "check", "--format", "json", file], corpus)
        label = f"40, ast-grep on the {name} file ({file.stat().st_size // 1000} kB)"
        print_row(label, found, *interleave([peer, ours], corpus, runs * 7))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus.sh filled")
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--hook-only", action="store_true")
    args = parser.parse_args()
    if missing := [name for name in ("rg", "semgrep", "ast-grep") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    print_header("Peer")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["GOLDSWEEP_CACHE_DIR"] = str(scratch / "cache")
        corpus = committed_copy(args.corpus, scratch / "corpus")
        if not args.hook_only:
            against_scanners(corpus, scratch, args.goldsweep.resolve(), args.runs)
        as_a_hook(corpus, scratch, args.goldsweep.resolve(), args.runs)


if __name__ == "__main__":
    main()
