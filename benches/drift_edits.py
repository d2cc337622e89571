"""Finds the references that each commit took out of a document, and what it put in their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache

from drift_history import History
from drift_text import Reference, layer_of, references

DOCUMENTS = ["*.md", "*.mdx", "*.mdc", "*.rst", "*rules"]
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
PATHS = {"path", "glob", "tree", "link", "url"}


@dataclass
class Document:
    """A document through its renames, with the commit from which it had each path."""

    paths: list[tuple[int, str]] = field(default_factory=list)

    def path_at(self, at: int) -> str | None:
        return next((path for since, path in reversed(self.paths) if since <= at), None)


@dataclass(frozen=True)
class Removal:
    """`parent` is the number of the commit before; `added` is what the same hunk brought in."""

    parent: int
    document: Document
    path: str
    new_path: str
    line: int
    text: str
    old: Reference
    added: list[tuple[str, Reference]]
    written: str

    def is_kept(self) -> bool:
        """Tell whether the commit wrote the token again, as when it moves or rewords text."""
        return mentions(self.written, self.old.token)

    def successors(self) -> list[Reference]:
        """Give the references that may stand for the old one, the likeliest first."""
        old, scored = self.old, []
        for text, new in self.added:
            if new.owner != old.owner or not (new.form == old.form or {new.form, old.form} < PATHS):
                continue
            one, other = words(self.text, old.token), words(text, new.token)
            around = len(one & other) / max(len(one | other), 1)
            ends = last_part(old.target), last_part(new.target)
            if (
                old.form == "version"
                or ends[0] == ends[1]
                or around > 0.7
                and likeness(*ends) > 0.4
            ):
                scored.append((around + likeness(*ends), new))
        return [new for _, new in sorted(scored, key=lambda it: -it[0])]


def last_part(target: str) -> str:
    return target.rstrip("/").rpartition("/")[2].lower()


@cache
def words(line: str, without: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", line.replace(without, " ")))


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def mentions(text: str, token: str) -> bool:
    return token in text and bool(re.search(rf"(?<![\w/-]){re.escape(token)}(?![\w-])", text))


def span(start: str, count: str) -> range:
    return range(int(start), int(start) + int(count or 1))


def removals(history: History, repository: str) -> Iterator[Removal]:
    documents: dict[str, Document] = {}
    options = ["-p", "-U0", "-M", "--no-prefix", "--", *DOCUMENTS, *history.left_out]
    for commit, body in history.log(*options):
        at, edits, written = history.numbers[commit], [], []
        for diff in body.decode(errors="replace").split("\ndiff --git ")[1:]:
            header, mark, hunks = diff.partition("\n@@")
            old, new = (
                match[1]
                if (match := re.search(rf"^(?:{it}) ([^\t\n]+)", header, re.MULTILINE))
                else ""
                for it in ("---|rename from", r"\+\+\+|rename to")
            )
            if old != new:
                documents[new] = (
                    documents.pop(old, Document()) if old != "/dev/null" else Document()
                )
                documents[new].paths.append((at, new))
            if layer_of(new):
                written += re.findall(r"\n\+(.*)", hunks)
                # To delete or add a whole document says nothing of one reference.
                if layer_of(old) and "\n-" in hunks:
                    edits.append((old, new, HUNK.findall(mark + hunks)))
        kept = "\n".join(written)
        for old, new, ranges in edits:
            spans = [(span(*it[:2]), span(*it[2:])) for it in ranges]
            before, after = history.file(old, at - 1).split("\n"), history.file(new, at).split("\n")
            taken = references(before, {it for lines, _ in spans for it in lines}, repository)
            spans = [it for it in spans if any(map(taken.get, it[0]))]
            put = references(after, {it for _, lines in spans for it in lines}, repository)
            document = documents.setdefault(new, Document([(at, new)]))
            for old_lines, new_lines in spans:
                gone = [(line, it) for line in old_lines for it in taken.get(line, ())]
                come = [(after[line - 1], it) for line in new_lines for it in put.get(line, ())]
                stay = {(it.target, it.owner) for _, it in gone}
                stay &= {(it.target, it.owner) for _, it in come}
                added = [(text, it) for text, it in come if (it.target, it.owner) not in stay]
                for line, it in gone:
                    if (it.target, it.owner) not in stay:
                        yield Removal(
                            at - 1, document, old, new, line, before[line - 1], it, added, kept
                        )
