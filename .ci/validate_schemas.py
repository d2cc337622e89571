#!/usr/bin/env python3
"""Checks every rule file and config of the repository against the JSON Schemas."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

RULE_FILES = ["rules/*.toml", "docs/cookbook/*.toml", "benches/*.toml", "*.goldsweep/rules/*.toml"]
RULE_FILES += [":!rules/agents", ":!rules/owners"]
CONFIGS = ["goldsweep.toml", "*/goldsweep.toml"]


def faults(kind: str, patterns: list[str]) -> list[str]:
    schema = json.loads(Path(f"packaging/schemas/{kind}.schema.json").read_bytes())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    listing = subprocess.check_output(["git", "ls-files", "-z", *patterns], text=True)
    paths = listing.split("\0")[:-1]
    found = [] if paths else [f"there is no {kind} file"]
    for path in paths:
        # Editors give a TOML date to a schema as a string.
        text = json.dumps(tomllib.loads(Path(path).read_text(encoding="utf-8")), default=str)
        document = json.loads(text)
        found += [f"{path}: {it.json_path}: {it.message}" for it in validator.iter_errors(document)]
        if validator.is_valid({**document, "misspelt": True}):
            found.append(f"{path}: an unknown key passes")
    print(f"{len(paths)} {kind} files")
    return found


def main() -> None:
    found = faults("rule", RULE_FILES) + faults("config", CONFIGS)
    print(*found, f"{len(found)} faults", sep="\n")
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
