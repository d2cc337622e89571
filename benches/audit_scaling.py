#!/usr/bin/env python3
"""Times `audit` of 100 and of 1,000 rules that share a language and a scope."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import interleave, output_of

HERE = Path(__file__).resolve().parent
SIZES = (100, 1000)
FILES = 200


def rule(matcher: str, bad: str) -> str:
    examples = f"[examples]\nbad = ['{bad}']\ngood = ['api.send(x)']"
    return f"message = 'm'\nfiles = ['src/**/*.ts']\n{matcher}\n{examples}\n"


def text(n: int) -> str:
    return rule(f"[text]\nregex = '\\bapi\\.old_{n}\\s*\\('", f"api.old_{n}(x)")


def pattern(code: str, bad: str) -> str:
    return rule(f"[syntax]\nlanguage = 'typescript'\nrule.pattern = '{code}'", bad)


def syntax(n: int) -> str:
    return pattern(f"api.old_{n}($$$ARGS)", f"api.old_{n}(x)")


def nested(n: int) -> str:
    """Every second rule is within the one before it."""
    half = n // 2
    match n % 4:
        case 0:
            return syntax(half)
        case 1:
            return pattern(f"api.old_{half}($A)", f"api.old_{half}(x)")
        case 2:
            return text(half)
        case _:
            return rule(f"[text]\nregex = '\\bapi\\.old_{half}\\(\\w'", f"api.old_{half}(x)")


def equal(n: int) -> str:
    return pattern(f"api.old_0($A{n})", "api.old_0(x)")


def without_literals(n: int) -> str:
    """Nothing tells these apart short of comparing each pair."""
    left, right = n // 40 + 1, n % 40 + 1
    regex = f"\\b[a-m]{{{left}}}[0-9]{{{right}}}\\b"
    return rule(f"[text]\nregex = '{regex}'", "a" * left + "0" * right)


KINDS: dict[str, Callable[[int], str]] = {
    "text": text,
    "syntax": syntax,
    "half redundant": nested,
    "all equal": equal,
    "no literal text": without_literals,
}


def make(root: Path, kind: Callable[[int], str], size: int) -> None:
    for folder in (".goldsweep/rules", "src"):
        (root / folder).mkdir(parents=True)
    (root / "goldsweep.toml").touch()
    for n in range(size):
        (root / f".goldsweep/rules/r{n}.toml").write_text(kind(n))
    for n in range(FILES):
        call = f"api.old_{n}(x);\n" if n % 10 == 0 else ""
        (root / f"src/f{n}.ts").write_text("api.send(x);\n" * 30 + call)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--goldsweep", type=Path, default=HERE.parent / "target/release/goldsweep")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    audit = [str(args.goldsweep.resolve()), "audit", "--no-cache", "--format", "json"]
    print("| Rules | Proved of 1,000 | 100: CPU, wall | 1,000: CPU, wall | CPU | Wall |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, kind in KINDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            roots = [Path(scratch, str(size)) for size in SIZES]
            for root, size in zip(roots, SIZES, strict=True):
                make(root, kind, size)
            verdicts = json.loads(output_of(audit, roots[1]))["rules"]
            proved = sum(verdict["strength"] == "proved" for verdict in verdicts)
            commands = [["env", "-C", str(root), *audit] for root in roots]
            few, many = interleave(commands, HERE, args.runs)
        times = " | ".join(f"{cost.cpu:.2f} s, {cost.wall:.2f} s" for cost in (few, many))
        ratios = f"{many.cpu / few.cpu:.1f}× | {many.wall / few.wall:.1f}×"
        print(f"| {name} | {proved} | {times} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
