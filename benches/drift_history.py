"""When each path, script, version and name of a clone existed, along its first parents."""

import json
import re
import subprocess
import sys
import tomllib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from drift_text import tool_name

SOURCE = (
    *("ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "vue", "svelte", "py", "go", "rs"),
    *("rb", "java", "kt", "cs", "swift", "c", "h", "cpp", "proto"),
)
SETTINGS = ("sh", "ps1", "yml", "yaml", "toml", "sql", "prisma", "example", "tmpl", "pkl", "nix")
CODE = [f"*.{it}" for it in SOURCE + SETTINGS] + ["*package.json", "*Makefile", "*Dockerfile"]
LARGEST = 1_500_000
ASIDE = re.compile(
    r"(^|/)(tests?|__\w+__|e2e|examples?|samples?|demos?|references|fixtures?|testdata|templates?"
    r"|docs?|vendor|node_modules|evals?)/|[._](test|spec)\.|(^|/)test_"
)
MANIFEST = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Makefile|[jJ]ustfile|Taskfile\.ya?ml"
    r"|\.?mise\.toml|\.nvmrc|\.(node|python|bun)-version|\.tool-versions|rust-toolchain(\.toml)?)$"
)
NUMBER = re.compile(r"\d+(?:\.\d+){0,2}")
CHANGED = {
    step: re.compile(rb"\n%b(?![ \t]*(?://|/\*|\*[ /\n]|#[ \n]))(.*)" % sign)
    for step, sign in ((1, rb"\+"), (-1, rb"-"))
}
DEFINITION = re.compile(
    rb"\n(?:[ \t]*(?:(?:export|default|pub\S*|async|abstract|public|private|static) )*"
    rb"(?:def|class|function|fn|func(?: \([^)]*\))?|struct|enum|trait|interface|type|model|rpc) "
    rb"|(?:export |pub\S* )?(?:const|var|static) "
    rb"|[ \t]+(?:(?:public|private|protected|static|async) )+)(\w+)"
)
# Fields, parameters, constants and environment variables.
MEMBER = re.compile(rb"\n[ \t]*(?:pub |readonly )?(\w+)\??: [\w\[]|\b([A-Z]+(?:_[A-Z0-9]+)+)\b")
# Subcommands and flags, as cobra, commander, click and argparse declare them.
OPTION = re.compile(
    rb"(?:Use: +|\.command\(|add_parser\(|Flags\(\)\.\w+\((?:&[\w.]+, )?)[\"']([a-z][\w-]+)"
)
TO_WORDS = bytes(it if re.match(rb"[\w-]", bytes([it])) else 32 for it in range(256))


class Timeline:
    """For each key, the numbers of the commits that made it appear and disappear in turn."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.turns = defaultdict[str, list[int]](list)

    def add(self, key: str, step: int, at: int) -> bool:
        """Count the key up or down, and tell whether it appeared or disappeared."""
        before = self.counts[key]
        self.counts[key] = before + step
        if (before > 0) == (before + step > 0):
            return False
        turns = self.turns[key]
        if turns and turns[-1] == at:
            turns.pop()
        else:
            turns.append(at)
        return True

    def has(self, keys: Iterable[str], at: int) -> bool:
        return any(bisect_right(self.turns.get(key, ()), at) % 2 for key in keys)

    def last_seen(self, keys: Iterable[str], at: int) -> int | None:
        """Give the last commit that had one of these keys, which are all absent at `at`."""
        ends = (it for key in keys for it in self.turns.get(key, ())[1::2] if it <= at)
        return max((it - 1 for it in ends), default=None)


def table(data: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def declared(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Give pairs of (`script RUNNER`, `package`, `program` or `version TOOL`, value)."""
    versions: dict[str, Any] = {}
    if name == "package.json":
        data = table(json.loads(text))
        yield from (("script npm", it) for it in table(data, "scripts"))
        yield from (("program", it) for it in table(data, "bin"))
        yield "package", str(data.get("name"))
        for part in ("dependencies", "devDependencies", "engines"):
            versions |= table(data, part)
        # `pnpm vitest` runs a dependency's program.
        yield from (("script npm", it) for it in versions)
        manager, _, number = str(data.get("packageManager")).partition("@")
        yield f"version {manager}", number
        versions[str(data.get("name"))] = data.get("version")
    elif name.endswith(".toml"):
        data = tomllib.loads(text)
        own = table(data, "workspace", "package") | table(data, "package") | table(data, "project")
        yield from ((it, str(own.get("name"))) for it in ("package", "program"))
        yield from ((it, key) for key in table(own, "scripts") for it in ("script uv", "program"))
        yield from (("script mise", it) for it in table(data, "tasks"))
        yield from (("script poe", it) for it in table(data, "tool", "poe", "tasks"))
        versions = table(data, "tools") | table(data, "dependencies")
        versions[str(own.get("name"))] = own.get("version")
        yield "version python", str(own.get("requires-python"))
        yield "version rust", str(own.get("rust-version", table(data, "toolchain").get("channel")))
    elif name in ("go.mod", ".tool-versions"):
        versions = dict(re.findall(r"^(\w+) (\d\S*)", text, re.MULTILINE))
    elif name.startswith((".", "rust-")):
        versions = {name.strip(".").split("-")[0].replace("nvmrc", "node"): text}
    else:
        runner = name[:4].lower()
        target = r"^  ([\w:-]+):" if runner == "task" else r"^@?([\w-]+)[^:=\n]*:(?!=)"
        yield from ((f"script {runner}", it) for it in re.findall(target, text, re.MULTILINE))
    yield from ((f"version {tool_name(key)}", str(value)) for key, value in versions.items())


def facts_of(path: str, text: str) -> set[str]:
    facts = set()
    try:
        for kind, value in declared(path.rpartition("/")[2], text):
            if not kind.startswith("version"):
                facts |= {f"{kind} {value}", f"{kind} {value} in /{path.rpartition('/')[0]}"}
            elif (number := NUMBER.search(value)) and not ASIDE.search(path):
                parts = number[0].split(".")
                facts |= {f"{kind} {'.'.join([*parts, '0', '0'][:it])}" for it in (1, 2, 3)}
                facts |= {kind, f"{kind} ={number[0]}"}
    except ValueError:
        pass  # A manifest that does not parse declares nothing.
    return facts


class History:
    """Keys of `facts` are `/PATH`, `tail END-OF-A-PATH` and those of `facts_of`."""

    def __init__(self, clone: Path) -> None:
        self.git = ["git", "-C", str(clone), "-c", "core.quotePath=false"]
        pipe = subprocess.PIPE
        self.reader = subprocess.Popen([*self.git, "cat-file", "--batch"], stdin=pipe, stdout=pipe)
        self.commits: list[str] = []
        self.facts = Timeline()
        blobs: dict[str, set[str]] = defaultdict(set)
        manifests: dict[str, set[str]] = defaultdict(set)
        for at, (commit, body) in enumerate(self.log("--raw", "--no-renames", "--no-abbrev")):
            self.commits.append(commit)
            changes = re.findall(
                r"^:\d+ \d+ \w+ (\w+) (\w)\t(.+)", body.decode(errors="replace"), re.MULTILINE
            )
            for blob, status, path in changes:
                if status in "AD":
                    self.count_path(path, 1 if status == "A" else -1, at)
                if status != "D":
                    blobs[blob].add(path)
                if MANIFEST.search(path) and "node_modules/" not in path:
                    facts = facts_of(path, self.read(blob))
                    for key in facts ^ manifests[path]:
                        self.facts.add(key, 1 if key in facts else -1, at)
                    manifests[path] = facts
        self.numbers = {commit: at for at, commit in enumerate(self.commits)}
        self.left_out = self.too_large(blobs)

    def close(self) -> None:
        self.reader.communicate()

    def count_path(self, path: str, step: int, at: int) -> None:
        parts = path.split("/")
        while parts and self.facts.add("/" + "/".join(parts), step, at):
            for start in range(len(parts)):
                self.facts.add("tail " + "/".join(parts[start:]), step, at)
            parts.pop()

    def too_large(self, blobs: dict[str, set[str]]) -> list[str]:
        """Give pathspecs that leave out bundles, and files that a partial copy lacks."""
        kinds = tuple(f".{it}" for it in [*SOURCE, *SETTINGS, "md", "mdx"])
        asked = [blob for blob, paths in blobs.items() if any(it.endswith(kinds) for it in paths)]
        command = [*self.git, "cat-file", "--batch-check=%(objectname) %(objectsize)"]
        sizes = subprocess.check_output(command, input="\n".join(asked), text=True)
        rows = (it.split() for it in sizes.splitlines())
        large = (blob for blob, size in rows if not size.isdigit() or int(size) > LARGEST)
        return sorted({f":(exclude,literal){path}" for blob in large for path in blobs[blob]})

    def log(self, *options: str) -> Iterator[tuple[str, bytes]]:
        """Stream the commits from the oldest, each with its changes against its first parent."""
        order = ["--first-parent", "--diff-merges=first-parent", "--reverse", "--root"]
        command = [*self.git, "log", *order, "--no-ext-diff", "--format=%x00%x01%H", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            pending = bytearray()
            while block := process.stdout.read(1 << 20):
                start = max(len(pending) - 1, 0)
                pending += block
                if (end := pending.rfind(b"\0\1", start)) > 0:
                    for record in bytes(pending[:end]).split(b"\0\1")[1:]:
                        yield record[:40].decode(), record[40:]
                    del pending[:end]
            if pending:
                yield pending[2:42].decode(), bytes(pending[42:])
        if process.returncode:
            sys.exit(f"git log failed in {self.git[2]}")

    def read(self, name: str) -> str:
        """Give an object's text, which is empty if there is no such object."""
        assert self.reader.stdin and self.reader.stdout
        self.reader.stdin.write(f"{name}\n".encode())
        self.reader.stdin.flush()
        size = self.reader.stdout.readline().split()[-1]
        if not size.isdigit():
            return ""
        return self.reader.stdout.read(int(size) + 1)[:-1].decode("utf-8-sig", errors="replace")

    def file(self, path: str, at: int) -> str:
        return self.read(f"{self.commits[at]}:{path}")

    def words(self, wanted: set[str]) -> Timeline:
        """Follow words through the code, without its comment lines.

        Keys are `word W` for any use, `source W` for one in the product's own source,
        and `defined W`, `member W` and `option W` for what that source declares.
        """
        timeline, is_wanted = Timeline(), {it.encode() for it in wanted}.__contains__
        paths = [*CODE, ":(exclude)*lock.yaml", ":(exclude)*.min.js", *self.left_out]
        for commit, body in self.log("-p", "-U0", "--no-renames", "--no-prefix", "--", *paths):
            at = self.numbers[commit]
            for diff in body.split(b"\ndiff --git ")[1:]:
                header, _, hunks = diff.partition(b"\n@@")
                path = header.partition(b" ")[0].decode(errors="replace")
                is_source = path.rpartition(".")[2] in SOURCE and not ASIDE.search(path)
                for step, pattern in CHANGED.items():
                    text = b"\n" + b"\n".join(pattern.findall(hunks))
                    words = Counter(filter(is_wanted, text.translate(TO_WORDS).split()))
                    counts = {"word": words}
                    if words and is_source:
                        members = (one or other for one, other in MEMBER.findall(text))
                        counts["source"] = words
                        counts["defined"] = Counter(filter(is_wanted, DEFINITION.findall(text)))
                        counts["option"] = Counter(filter(is_wanted, OPTION.findall(text)))
                        counts["member"] = Counter(filter(is_wanted, members))
                    for kind, counter in counts.items():
                        for word, count in counter.items():
                            timeline.add(f"{kind} {word.decode()}", step * count, at)
        return timeline
