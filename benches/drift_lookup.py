"""Tells whether a reference resolved at a given commit, for the drift benchmark."""

import posixpath
import re
from functools import cache
from pathlib import Path

from drift_edits import last_part
from drift_history import History, Timeline
from drift_text import Reference, anchors

PAGES = ("", ".md", ".mdx", "/index.md", "/index.mdx", "/README.md")
IMAGE = re.compile(r"\w.*\.(png|jpe?g|gif|webp|svg)$")
IMPLIED = ("ts", "tsx", "js", "py", "md", "mdx")


@cache
def folders(path: str) -> list[str]:
    return [f"/{it}".removesuffix(".") for it in Path(path).parents]


def spellings(argument: str) -> list[str]:
    """Give the forms in which code may declare a flag or a subcommand."""
    word = argument.removeprefix("no-")
    pascal = word.title().replace("-", "")
    camel = pascal[:1].lower() + pascal[1:]
    return [f"--{argument}", argument, word, word.replace("-", "_"), pascal, camel]


class Lookup:
    def __init__(self, history: History, repository: str) -> None:
        self.history, self.facts = history, history.facts
        self.words = Timeline()
        # A flag that stands alone has no program, and is taken as the repository's own.
        self.programs = {repository.lower(), ""}
        for key in self.facts.turns:
            if match := re.fullmatch(r"program (\S+)|/(?:.*/)?cmd/([^/]+)/main\.go", key):
                self.programs.add(match[1] or match[2])

    def words_of(self, it: Reference) -> list[str]:
        if it.form == "argument" and it.owner in self.programs:
            return spellings(it.target)
        return [it.target] if it.form == "name" else []

    def keys(self, it: Reference, path: str, at: int) -> tuple[list[str], list[str]]:
        """Give the keys that a reference surely means, and those that it may also mean."""
        target = it.target
        match it.form:
            case "name":
                return [f"defined {target}", f"member {target}"], [f"word {target}"]
            case "argument":
                words = self.words_of(it)
                if words and self.words.turns.get(f"option {target}"):
                    return [f"option {target}"], [f"source --{target}"]
                return [f"source {word}" for word in words], [f"word {word}" for word in words]
            case "script":
                key = f"script {it.owner} {target}"
                near = [f"{key} in {folder}" for folder in folders(path)]
                return near, [key, f"tail mise-tasks/{target}", f"tail tasks/{target}"]
            case "filter" | "package":
                return [f"package {target}"], [f"script npm {target}", f"tail {target}"]
            case "module":
                sure = [f"tail {target}.py", f"tail {target}/__init__.py"]
                return sure, [f"tail {target}"]
            case "version":
                key, parts = f"version {it.owner}", target.split(".")
                return [f"{key} {target}"], [f"{key} ={'.'.join(parts[:n])}" for n in (1, 2)]
        return self.path_keys(it, path, at)

    def path_keys(self, it: Reference, path: str, at: int) -> tuple[list[str], list[str]]:
        target = it.target.partition("#")[0] or posixpath.basename(path)
        if it.form == "glob":
            # Only the folder before the first wildcard is judged.
            target = target.partition("*")[0].rpartition("/")[0]
        starts = folders(path)
        is_link = it.form == "link"
        # MDX imports its images, and the bundler may look from the site's root.
        is_bundled = path.endswith(".mdx") and IMAGE.match(target)
        if it.form == "url":
            starts = ["/"]
        elif is_link and not target.startswith("/") and not is_bundled:
            starts = starts[:1]
        targets = [target.strip("/")]
        if it.form == "tree" and not self.facts.turns.get(f"tail {target.partition('/')[0]}"):
            targets = [target.partition("/")[2] or target]  # The root is the clone's own name.
        if is_link and "." not in last_part(target).strip("."):
            targets = [targets[0] + page for page in PAGES]
        sure = [posixpath.normpath(posixpath.join(a, b)) for a in starts for b in targets]
        tails = [f"tail {re.sub(r'^([.]+/)+', '', each)}" for each in targets]
        if "/" in sure:
            return [], []
        if it.form == "url" or is_link and len(targets) == 1 and not target.startswith("/"):
            return sure, []
        if it.form == "path" and target.startswith("/"):
            return sure if "/" in targets[0] else [], []
        if is_link or "/" not in targets[0] or it.form == "tree":
            return sure + tails, []
        return sure, tails + [f"{key}.{end}" for key in tails for end in IMPLIED]

    def timeline(self, it: Reference) -> Timeline:
        return self.words if it.form in ("name", "argument") else self.facts

    def resolves(self, it: Reference, path: str, at: int) -> bool:
        sure, loose = self.keys(it, path, at)
        keys = sure if it.form == "version" else sure + loose
        return self.timeline(it).has(keys, at) and self.has_anchor(it, path, at) is not False

    def has_anchor(self, it: Reference, path: str, at: int) -> bool | None:
        """Give `None` unless this is a link to a heading of one Markdown file that exists."""
        anchor = it.target.partition("#")[2].lower()
        if it.form not in ("link", "url") or not anchor or re.match(r"l\d+|top$", anchor):
            return None
        keys = (key for key in self.keys(it, path, at)[0] if self.facts.has([key], at))
        page = next((key for key in keys if re.match(r"/.*\.mdx?$", key)), None)
        if not page:
            return None
        text = self.history.file(page[1:], at)
        if re.search(r"^(:::+ \w+\.|--8<--|import .*\.mdx)", text, re.MULTILINE):
            return None  # Headings come from elsewhere.
        known = anchors(text)
        known = known | {re.sub("-+", "-", each).strip("-") for each in known if page.endswith("x")}
        return anchor in known or re.sub(r"[-_]\d$", "", anchor) in known
