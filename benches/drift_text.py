"""Reads what a document refers to, for the drift benchmark. It shares nothing with goldsweep."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

DOCUMENT = re.compile(
    r"\.(md|mdx|mdc|rst)$|(^|/)\.(cursor|cline|windsurf|roo)rules$", re.IGNORECASE
)
GUIDANCE = re.compile(
    r"(^|/)((AGENTS?|CLAUDE|GEMINI|WARP|CRUSH|SKILL)(\.\w+)?\.md$|copilot-instructions\.md$"
    r"|\.(claude|cursor|agents?|codex|gemini|kiro|windsurf|roo|opencode|cline|openhands|serena)/"
    r"|\.\w+rules(/|$)|\.github/(instructions|prompts|agents|skills)/)"
    r"|(^|/)skills/[^/]+/"
)
# Records of the past or of intentions, and text that is data or somebody else's.
NOT_CURRENT = re.compile(
    r"change-?(log|set)|(^|/)(history|news|changes)\.|release[-_ ]?notes|(^|/)releases/"
    r"|migrat|upgrad|\d{4}-\d\d-\d\d|(\b|_)(plan|plans|planning|prd|prps?|todo|roadmap)(\b|_)"
    r"|(^|/)\.?(adrs?|decisions|rfcs?|proposals?|specs?|blogs?|archived?|versioned_docs|v\d+"
    r"|server-changes|fixtures?|__\w+__|test-?data|vendor|third[-_]party|node_modules"
    r"|templates?|defaults)/",
    re.IGNORECASE,
)
FENCE = re.compile(r"[\s>]*(```|~~~)")
BRANCH = re.compile(r"[\s│|]*(?:[├└]─+|[|`+]--+) ?([\w.@\[\]()$-][^\s#]*)")
LINK = re.compile(
    r"\]\(<?([^\s)>]+)|\b(?:href|src)=[\"']([^\"'{]+)[\"']|^\s*\[[^\]^]+\]:\s+(\S+)"
    r"|(https?://[^\s)>\"'`\]]+)"
)
OWN_URL = re.compile(
    r"https://(?:github\.com/[^/]+/([^/]+)/(?:blob|tree|raw)|raw\.githubusercontent\.com"
    r"/[^/]+/([^/]+))/(?:refs/heads/)?(?:main|master)/(.+)"
)
TITLE = re.compile(r"\[[^]`]+(?=\]\(http)")
SPAN = re.compile(r"`[^`]+`")
PATH = re.compile(r"(?<![\w/.~$}>*@:\\-])@?(/?(?:[\w.*-]+/)*[\w.*-]*[\w*/])(?![\w/<{$-])")
FILE_NAME = re.compile(r"[\w-]\.[a-z][a-z0-9]{0,5}$")
MODULE = re.compile(r"(?:\bfrom|\bimport|\s-m) +([a-z_]\w*(?:\.\w+)+)")
PACKAGE = re.compile(
    r"(?:--filter[ =]|\bcargo .*(?:-p|--package) )([\w@][\w@/-]+)|(@[\w-]+/[\w-]+)"
)
SCRIPT = re.compile(
    r"(?<![\w/.-])(npm|pnpm|yarn|bun|make|just|task|mise|poe|uv) +"
    r"(?:(?:--filter|-F|-C|--cwd|--prefix|--dir) \S+ +|-[\w-]+ +)*(run +)?"
    r"([a-z][\w:-]*\w)(?![\w/.:*<-])"
)
PROGRAM = re.compile(r"[\s$]*(?:(?:npx|bunx|uvx|uv run) |\S*/)?([a-z][\w.-]+)(?:@\w+)?( [^|&;#]+)")
ARGUMENT = re.compile(r"(?<= )--[a-z][\w-]+|^ [a-z][\w-]+(?!\S)")
NAME = re.compile(
    r"(?<![\w/-])(?=[a-z0-9]*[A-Z_])[A-Za-z_]\w{3,}+"
    r"(?![/-]|\.(?:tsx?|jsx?|py|go|rs|mdx?|json|ya?ml|sh)\b)",
    re.ASCII,  # Korean and Japanese put no space after a name.
)
COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]|[A-Z]{2}[a-z]{2}")
VERSION = re.compile(
    r"(?<![\w/-])(@?[A-Za-z][\w./-]*?)(?:\]\([^)]*\))?[\s*`:(|@=≥>^~-]+"
    r"(?:(?<!-)version[\s*`:>=]+)?v?(\d+(?:\.\d+){0,2})(?!\.?\d|-?[A-Za-z])"
)
RUNNERS = {"pnpm": "npm", "yarn": "npm", "bun": "npm"}


@dataclass(frozen=True)
class Reference:
    """`token` is as written. `target` is what to look up, and `owner` whose it is."""

    form: str
    token: str
    target: str
    owner: str = ""
    fenced: bool = False


@cache
def layer_of(path: str) -> str | None:
    """Give `guidance` or `docs` for a document that describes the present."""
    if not DOCUMENT.search(path):
        return None
    guidance = GUIDANCE.search(path)
    # A command called `plan` or a skill about migrations is no record.
    if guidance and not re.search(r"/(plans|specs|PRPs|archive)/", path):
        return None if NOT_CURRENT.search(path[: guidance.start() + 1]) else "guidance"
    return None if NOT_CURRENT.search(path) else "docs"


def slug(heading: str) -> str:
    text = re.sub(r"\]\([^)]*\)|<[^>]+>", "", heading.lstrip("#")).strip().lower()
    return re.sub(r"[^\w -]", "", text).replace(" ", "-")


@cache
def anchors(text: str) -> set[str]:
    headings = {slug(it.strip()) for it in re.findall(r"^ *#+ .*", text, re.MULTILINE)}
    underlined = {slug(it) for it in re.findall(r"^(.+)\n[=-]{3,}$", text, re.MULTILINE)}
    named = re.findall(r"(?:\b(?:id|name|title)=[\"']|\{ ?#|\[#)([^\"'}\]]+)", text)
    return headings | underlined | {slug(it) for it in named}


def links(line: str, repository: str) -> Iterator[Reference]:
    for match in LINK.finditer(line):
        token = next(it for it in match.groups() if it).rstrip(".,")
        target = unquote(re.sub(r"\?[^#]*", "", token))
        if own := OWN_URL.match(target):
            if (own[1] or own[2]).lower() == repository.lower():
                yield Reference("url", token, f"/{own[3]}")
        elif not re.search(r"^\w+:|^//|[{<$]", target):
            # Site generators write their root as `@/`, `@site/` or `~/`.
            yield Reference("link", token, re.sub(r"^(@\w*|~)/", "/", target))


def commands(code: str, fenced: bool) -> Iterator[Reference]:
    for runner, run, name in SCRIPT.findall(code):
        if run or runner not in ("npm", "uv", "mise"):
            yield Reference("script", name, name, RUNNERS.get(runner, runner), fenced)
    for match in PACKAGE.finditer(code):
        name = match[1] or match[2]
        yield Reference("filter" if match[1] else "package", name, name, "", fenced)
    for name in MODULE.findall(code):
        yield Reference("module", name, name.replace(".", "/"), "", fenced)
    if not fenced and (flag := re.match(r"--(\w+(?:-\w+)+)", code)):
        yield Reference("argument", flag[0], flag[1])
    if call := PROGRAM.match(code):
        for word in ARGUMENT.findall(call[2]):
            yield Reference("argument", word.strip(), word.strip(" -"), call[1], fenced)


def in_line(line: str, fenced: bool, repository: str) -> Iterator[Reference]:
    found = list(links(line, repository))
    yield from (it for it in found if not fenced or it.form == "url")
    for name, number in VERSION.findall(line) if re.search(r"\d", line) else ():
        yield Reference("version", number, number, tool_name(name), fenced)
    text = LINK.sub(" ", line)
    spans = [text] if fenced else [it.strip("`") for it in SPAN.findall(text)]
    for code in spans:
        yield from commands(code, fenced)
    for token in PATH.findall(text) if re.search(r"/|\.[a-z]", text) else ():
        token = token[:-2] if token.endswith("**") and not token.endswith("/**") else token
        token = token.removeprefix("**") if not token.startswith("**/") else token
        # A link's text that repeats its target is the same reference.
        is_title = any(token.strip("./") in it.target for it in found)
        if not is_title and (FILE_NAME.search(token) or "/" in token.lstrip("/")):
            yield Reference("glob" if "*" in token else "path", token, token, "", fenced)
    # The words of a link's title are somebody else's.
    for name in NAME.findall(LINK.sub(" ", TITLE.sub(" ", line)) if "](" in line else text):
        if name in spans and name[0].isupper() or COMPOUND.search(name):
            yield Reference("name", name, name, "", fenced)


def tool_name(name: str) -> str:
    name = name.lower().removesuffix(".js")
    return {"nodejs": "node", "golang": "go", "rustc": "rust", "msrv": "rust"}.get(name, name)


def references(
    lines: list[str], wanted: Container[int], repository: str
) -> dict[int, list[Reference]]:
    """Give the references on the wanted lines, which count from 1."""
    found, fenced = {}, False
    branches: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if ("``" in line or "~~" in line) and FENCE.match(line):
            fenced, branches = not fenced, []
        elif fenced and ("─" in line or "--" in line) and (branch := BRANCH.match(line)):
            depth, name = branch.start(1), branch[1]
            branches = [it for it in branches if it[0] < depth] + [(depth, name.strip("/"))]
            if number in wanted and "*" not in name and ".." not in name:
                path = "/".join(it for _, it in branches)
                found[number] = [Reference("tree", name, path, "", True)]
        else:
            if fenced and "/" in line and (root := re.match(r"([\w.][\w./-]*)/\s*(#.*)?$", line)):
                branches = [(-1, root[1])]
            if number in wanted and len(line) < 2000:
                found[number] = list(dict.fromkeys(in_line(line, fenced, repository)))
    return found
