"""Decides from git alone which references were stale when maintainers took them out.

A reference is stale if it resolves neither at the parent nor after the commit, and something shows
that it meant this repository: it resolved while the document had it, or the commit swapped it for a
like one that already resolved at the parent.
"""

import csv
import posixpath
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path

from drift_edits import PATHS, Removal, last_part, likeness, mentions, removals
from drift_history import History
from drift_lookup import Lookup, folders
from drift_text import Reference, layer_of

KINDS = {
    **dict.fromkeys(("path", "glob", "tree"), "path"),
    **dict.fromkeys(("link", "url", "route", "anchor"), "link"),
    **dict.fromkeys(("script", "filter", "argument"), "command"),
    **dict.fromkeys(("name", "module", "package"), "symbol"),
    "version": "version",
}
LOOKS_BACK = sorted({int(1.4**it) for it in range(36)})
TOOLCHAINS = {"node", "python", "go", "rust", "bun", "pnpm", "yarn", "npm"}
# A sentence that knows that the thing is gone was not stale.
KNOWS = re.compile(
    r"\b(removed|deleted|deprecated|renamed|formerly|previously|no longer|legacy|replaced|replaces"
    r"|superseded|retired|used to be)\b",
    re.IGNORECASE,
)
# Each project has these, so a mention in its docs may well mean the reader's.
COMMONPLACE = re.compile(
    r"(\./)?((src|app|lib)/)?(\.[\w.-]+(/.*)?|[\w.-]+\.(json|ya?ml|toml|txt|lock|html|db|log)"
    r"|[\w.]+\.config\.\w+|(index|main|app|server|client|config|setup|types|utils)\.\w+"
    r"|[A-Z]+\.md|\w+/|)$"
)
BUILT_IN = {"install", "add", "test", "build", "link", "publish", "update", "create", "init", "dlx"}


@dataclass(frozen=True)
class Label:
    """`proof` is `stood`, `earlier` (it resolved only before the document had it) or `never`."""

    repository: str
    commit: str
    file: str
    line: int
    kind: str
    layer: str
    old: str
    new: str
    form: str
    proof: str
    text: str


def save(labels: Iterable[Label], file: Path) -> None:
    with file.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out, delimiter="\t", lineterminator="\n")
        writer.writerows([[it.name for it in fields(Label)], *map(astuple, labels)])


def load(file: Path) -> list[Label]:
    with file.open(newline="", encoding="utf-8") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    return [Label(it[0], it[1], it[2], int(it[3]), *it[4:]) for it in rows]


class Judge(Lookup):
    def is_ignored(self, it: Removal) -> bool:
        """Tell whether git ignores the path, which may then exist without being committed."""
        parts = it.old.target.strip("./").split("/") + it.old.target.split("/")
        names = parts + ["/".join(parts[:n]) for n in range(2, len(parts))]
        for folder in folders(it.path):
            for line in self.history.file(f"{folder}/.gitignore".lstrip("/"), it.parent).split():
                pattern = line.removeprefix("**/").removesuffix("/*").strip("/")
                if pattern.strip("*") and any(fnmatchcase(name, pattern) for name in names):
                    return True
        return False

    def stood(self, it: Removal, at: int) -> bool:
        path = it.document.path_at(at)
        return path is not None and mentions(self.history.file(path, at), it.old.token)

    def successor(self, it: Removal) -> Reference | None:
        return next(
            (new for new in it.successors() if self.resolves(new, it.new_path, it.parent)), None
        )

    def judge(self, it: Removal) -> tuple[str, str, Reference | None] | None:
        """Give the form, the proof and the successor of a stale reference."""
        old, at, timeline = it.old, it.parent, self.timeline(it.old)
        sure, loose = self.keys(old, it.path, at)
        if not sure or old.form == "version" and not self.facts.has([f"version {old.owner}"], at):
            return None
        if timeline.has(sure, at):
            return self.judge_anchor(it)
        if timeline.has(sure, at + 1):
            return None
        seen = timeline.last_seen(sure, at)
        lingers = timeline.has(loose, at) or timeline.has(loose, at + 1)
        dies_here = timeline.has(loose, at) and not timeline.has(loose, at + 1)
        if lingers and seen is None or dies_here and old.form not in PATHS:
            return None
        if seen is None and old.form in PATHS:
            seen = timeline.last_seen(loose, at)
        if seen is None and old.form in ("argument", "package", "filter", "module"):
            return None
        proof = "never" if seen is None else "stood" if self.stood(it, seen) else "earlier"
        new = self.successor(it)
        if not self.is_meant(it, proof, new, lingers):
            return None
        if old.form in PATHS and self.is_ignored(it):
            return None
        is_route = old.form == "link" and "." not in last_part(old.target.partition("#")[0])
        return "route" if is_route and it.path.endswith("x") else old.form, proof, new

    def is_meant(self, it: Removal, proof: str, new: Reference | None, lingers: bool) -> bool:
        """Tell whether a reference that does not resolve was meant to, and was corrected."""
        old, is_guidance = it.old, layer_of(it.path) == "guidance"
        if not new and it.is_kept():
            return False
        if old.form == "version":
            return not lingers and (new is not None or proof == "stood" and old.owner in TOOLCHAINS)
        if old.form == "script" and old.owner == "npm" and old.token in BUILT_IN:
            return False
        if self.is_readers(it, new):
            return False
        if lingers:
            # Something else has the name, so it takes the maintainers' word that this moved.
            if not new or proof != "stood":
                return False
            if old.form in PATHS:
                return last_part(old.target) == last_part(new.target)
            return old.form in ("name", "script") and likeness(old.token, new.token) > 0.6
        if old.form in ("link", "url"):
            # A link can only mean this repository, but a route may be served from anywhere.
            is_file = re.search(r"^[^/].*\.\w+(#|$)", old.target) or old.form == "url"
            return proof != "never" or bool(new and is_file)
        if old.form in PATHS and COMMONPLACE.match(old.target):
            return proof == "stood" and (new is not None or is_guidance)
        if proof == "stood":
            return True
        if proof == "earlier":
            exact = self.facts.last_seen([f"/{old.target.strip('/')}"], it.parent) is not None
            return new is not None or old.form in PATHS and "/" in old.target.strip("/") and exact
        if not new:
            return False
        if old.form in PATHS:
            top = old.target.removeprefix("./").partition("/")[0]
            is_ours = self.facts.has([posixpath.join(a, top) for a in folders(it.path)], it.parent)
            return is_ours and likeness(old.target, new.target) > 0.7
        is_own = self.timeline(new).has(self.keys(new, it.new_path, it.parent)[0], it.parent)
        return (
            is_own
            and likeness(old.token, new.token) > 0.7
            and not (old.form == "name" and old.fenced)
        )

    def is_readers(self, it: Removal, new: Reference | None) -> bool:
        """Tell whether this is of the reader's project or of a sample, and ours only by chance."""
        old = it.old
        if old.form in ("path", "tree", "glob") and (
            hidden := re.match(r"\.([\w-]+)/", old.target)
        ):
            is_sample = old.fenced or re.search(r"e\.g\.|example", it.text)
            return hidden[1] in self.programs or bool(is_sample)
        if old.form != "name":
            return False
        local = rf"\b(const|let|var|import|as) {old.token}\b|^ *{old.token} :?= "
        if re.search(local, self.history.file(it.path, it.parent), re.MULTILINE):
            return True
        was_defined = self.words.last_seen([f"defined {old.token}"], it.parent) is not None
        return old.fenced and not (new or was_defined or f"{old.token}=" in it.text)

    def judge_anchor(self, it: Removal) -> tuple[str, str, Reference | None] | None:
        if any(self.has_anchor(it.old, it.path, it.parent + n) is not False for n in (0, 1)):
            return None
        new = self.successor(it)
        if not new and it.is_kept():
            return None
        # A few looks back, ever further apart, spare reading each version of the page.
        earlier = (it.parent - back for back in LOOKS_BACK if back <= it.parent)
        seen = next((at for at in earlier if self.has_anchor(it.old, it.path, at)), None)
        if seen is None:
            return ("anchor", "never", new) if new else None
        return "anchor", "stood" if self.stood(it, seen) else "earlier", new


def mine(clone: Path) -> list[Label]:
    history, repository = History(clone), clone.name
    judge = Judge(history, repository)
    taken = [it for it in removals(history, repository) if not KNOWS.search(it.text)]
    hunks = {id(it.added): it.added for it in taken}.values()
    named = {it.old for it in taken} | {new for added in hunks for _, new in added}
    judge.words = history.words({word for it in named for word in judge.words_of(it)})
    labels: dict[tuple[str, str, int, str], Label] = {}
    for it in taken:
        if verdict := judge.judge(it):
            form, proof, new = verdict
            place = history.commits[it.parent + 1], it.path, it.line
            kind, layer = KINDS[form], layer_of(it.path) or ""
            tokens = it.old.token, new.token if new else ""
            text = " ".join(it.text.split())
            label = Label(repository, *place, kind, layer, *tokens, form, proof, text)
            labels.setdefault((*place, it.old.token.lstrip("@")), label)
    history.close()
    return list(labels.values())
