//! Words that are, or may be, paths. Any that could be one is taken, since history decides.

use super::At;
use crate::guidance::tools;
use crate::prose::names::{is_placeholder, is_the_root};
use crate::source::words::is_listed;
use crate::source::{Span, path};

const EXTENSIONS: &str = "astro bash bat bzl c cc cfg cjs conf cpp cs csproj css cts dart erb ex exs go gradle graphql h hpp \
    html ini ipynb java js json json5 jsonc jsx kt kts lock lua md mdc mdx mjs mk mts nix php prisma proto ps1 py \
    pyi rb rs rst scala scss sh sln sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

/// How a path is written, which says how surely it is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Loaded by the tool.
    Import,
    /// Started by a hook or as an MCP server.
    Started,
    /// The program or script of a shell command, or the target of `cd`.
    Run,
    Code,
    /// A line of a tree or a listing.
    Diagram,
    Prose,
    /// A module as code names it, such as `a.b.c` or `@/a/b`. Its last names may be its members.
    Module,
    /// Any other word, which counts only if history had such a path.
    Loose,
}

#[derive(Clone, Debug)]
pub(crate) struct PathClaim {
    /// The part of the text that a repair would replace.
    pub(crate) at: At,
    /// Relative, and without line numbers, wildcards or a final slash.
    pub(crate) path: String,
    pub(crate) form: Form,
    pub(crate) is_folder: bool,
    pub(crate) is_placeholder: bool,
    /// The folder that a `cd`, the top of a diagram or the item above names.
    pub(crate) below: Option<String>,
    /// What follows `path`, if that is a glob.
    pub(crate) glob: Option<String>,
}

impl PathClaim {
    pub(crate) fn read(text: &str, mut at: At, mut form: Form) -> Option<Self> {
        let whole = text.get(at.span.clone()).filter(|whole| path::is_plausible(whole))?;
        if ["://", "...", "…"].iter().any(|mark| whole.contains(mark)) {
            return None;
        }
        let unquoted = whole.trim_start_matches(['"', '\'', '\\']);
        let mut written = below_home(unquoted).unwrap_or(unquoted);
        if let Some(rest) = written.strip_prefix("@/") {
            (written, form) = (rest, Form::Module);
        } else if let Some(rest) = written.strip_prefix('@').filter(|_| form != Form::Import) {
            // `@scope/package` is no path, and `@folder/file.md` is one.
            let is_file = has_known_extension(rest);
            written = if is_file && rest.matches('/').count() < 2 {
                rest
            } else {
                rest.split_once('/')?.1
            };
            if written.matches('/').count() < 2 {
                (written, form) =
                    (Some(written).filter(|it| is_file || it.contains('/'))?, Form::Loose);
            }
        } else if let Some(rest) = written.strip_prefix('/') {
            (written, form) = (Some(rest).filter(|rest| rest.contains('/'))?, Form::Loose);
        }
        let start = at.span.end - written.len();
        written = written.split([':', '#']).next()?.trim_end_matches(['"', '\'', '\\']);
        // A last name in brackets is a placeholder, though the folder of a route looks the same.
        if written.trim_end_matches('/').ends_with(']') {
            written = &written[..=written.rfind("/[")?];
        }
        let mut glob = None;
        if let Some(wildcard) = written.find(['*', '<', '{', '$', '?', '%']) {
            let (folder, rest) = written.split_at(written[..wildcard].rfind('/')? + 1);
            let is_glob = rest.contains('*') && !rest.contains(['<', '$', '%', '\\']);
            (written, glob) = (folder, is_glob.then(|| rest.to_owned()));
        }
        let is_part = |c: char| c.is_alphanumeric() || "/._-+@[]".contains(c);
        let is_group = |part: &&str| part.starts_with('(') && part.ends_with(')');
        let relative = written.trim_start_matches("./").trim_end_matches('/');
        let is_sure = matches!(form, Form::Import | Form::Started | Form::Run | Form::Diagram);
        if !(written.contains('/') || has_known_extension(relative) || is_sure) {
            // A name such as `logo.svg`, `.npmrc` or `Makefile`.
            let may_be_file = relative.contains('.') || relative.ends_with("file");
            form = (may_be_file && form == Form::Code).then_some(Form::Loose)?;
        }
        let is_path = relative
            .split('/')
            .filter(|part| !is_group(part))
            .all(|part| !part.is_empty() && part.chars().all(is_part))
            && relative.contains(char::is_alphabetic)
            && !relative.starts_with(['-', '@']);
        at.span = start..start + written.len();
        is_path.then(|| Self {
            is_folder: written.ends_with('/'),
            glob,
            ..Self::new(at, relative.to_owned(), form)
        })
    }

    pub(super) fn new(at: At, path: String, form: Form) -> Self {
        let is_placeholder = is_placeholder(&path);
        Self { at, path, form, is_folder: false, is_placeholder, below: None, glob: None }
    }

    pub(crate) fn is_file_name(&self) -> bool {
        has_known_extension(&self.path)
    }

    /// Whether its form alone shows that it is a path.
    pub(crate) fn is_definite(&self) -> bool {
        !matches!(self.form, Form::Loose | Form::Module)
            && (self.is_folder || self.is_file_name() || self.path.matches('/').count() > 2)
    }
}

/// What follows a variable or a placeholder that stands for the project's or a skill's folder.
fn below_home(written: &str) -> Option<&str> {
    let (first, rest) = written.split_once('/')?;
    let name = first.trim_matches(|c: char| "${}<>\"\\".contains(c));
    let is_root = first.starts_with(['$', '{', '<']) && is_the_root(name);
    (is_root || tools::variables().any(|variable| variable == name)).then_some(rest)
}

pub(super) fn has_known_extension(name: &str) -> bool {
    !path::file_name(name).starts_with('.') | name.contains('/')
        && path::extension(name).is_some_and(|own| is_listed(EXTENSIONS, own))
}

/// The parts of `run` between gaps, without the punctuation around them.
fn words(text: &str, run: &Span, is_gap: fn(char) -> bool) -> impl Iterator<Item = Span> {
    text[run.clone()].split_inclusive(is_gap).scan(run.start, move |next, part| {
        let inner = part.trim_start_matches(['(', '"', '\'', '“']);
        let start = *next + part.len() - inner.len();
        *next += part.len();
        let is_tail = |c: char| is_gap(c) || ")\"'”.,;:!?".contains(c);
        Some(start..start + inner.trim_end_matches(is_tail).len())
    })
}

/// Prose also has `and/or` and `Node.js`, which are no more than loose words.
pub(super) fn in_prose(text: &str, run: &Span, passage: usize) -> Vec<PathClaim> {
    let read = |span: Span| {
        let word = text.get(span.clone()).filter(|word| word.contains(['/', '.']))?;
        let is_likely = word.ends_with(".md")
            || (word.contains('/') && (word.ends_with('/') || has_known_extension(word)))
            || word.matches('/').count() >= 2;
        let form = if is_likely { Form::Prose } else { Form::Loose };
        PathClaim::read(text, At { span, passage: Some(passage) }, form)
    };
    words(text, run, char::is_whitespace).filter_map(read).collect()
}

/// The strings, arguments and comments of code. A name alone there is mostly the reader's own.
pub(super) fn in_code(text: &str, run: &Span, passage: usize) -> Vec<PathClaim> {
    let read = |span: Span| {
        text.get(span.clone()).filter(|word| word.contains('/'))?;
        PathClaim::read(text, At { span, passage: Some(passage) }, Form::Loose)
    };
    words(text, run, |c| c.is_whitespace() || "\"'`,;=|".contains(c)).filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::{At, Form, PathClaim};

    #[test]
    fn what_a_code_span_names() {
        for (written, expected) in [
            ("./src/a.ts:12", "src/a.ts Code"),
            ("<repo-root>/docs/", "docs Code"),
            ("$REPO_ROOT/a.sh", "a.sh Code"),
            ("src/**/*.ts", "src Code **/*.ts"),
            ("src/<name>/main.py", "src Code"),
            ("@/lib/db", "lib/db Module"),
            ("@docs/style.md", "docs/style.md Loose"),
            (".npmrc", ".npmrc Loose"),
            ("@scope/package", ""),
            ("~/.config/a.toml", ""),
            ("word", ""),
        ] {
            let claim =
                PathClaim::read(written, At { span: 0..written.len(), passage: None }, Form::Code);
            let show = |it: PathClaim| {
                format!("{} {:?} {}", it.path, it.form, it.glob.unwrap_or_default())
            };
            assert_eq!(claim.map(show).unwrap_or_default().trim(), expected, "{written}");
        }
    }
}
