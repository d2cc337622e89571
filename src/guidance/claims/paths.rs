//! Words that are, or may be, paths.

use super::At;
use crate::guidance::tools;
use crate::prose::names::is_placeholder;
use crate::source::{Span, path};

const EXTENSIONS: &str = "astro bash bat bzl c cc cfg cjs conf cpp cs csproj css cts dart ex exs go gradle graphql h hpp \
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
    Diagram,
    Prose,
    /// Any other word of a command, a comment in code, or a path behind `/` or `@scope`.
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
    /// The folder that a `cd`, or the top of a diagram, names.
    pub(crate) below: Option<String>,
}

impl PathClaim {
    pub(crate) fn read(text: &str, mut at: At, mut form: Form) -> Option<Self> {
        let whole = text.get(at.span.clone()).filter(|whole| path::is_plausible(whole))?;
        let unquoted = whole.trim_start_matches(['"', '\'', '\\']);
        let mut written = below_home(unquoted).unwrap_or(unquoted);
        if let Some(rest) = written
            .strip_prefix('/')
            .or_else(|| Some(written.strip_prefix('@')?.split_once('/')?.1))
        {
            (written, form) = (
                Some(rest).filter(|rest| rest.contains('/'))?,
                if unquoted.starts_with('@') && rest.matches('/').count() >= 2 {
                    form
                } else {
                    Form::Loose
                },
            );
        }
        let start = at.span.end - written.len();
        written = written
            .split([':', '#'])
            .next()
            .filter(|_| !["://", "...", "…"].iter().any(|mark| whole.contains(mark)))?;
        written = written.trim_end_matches(['"', '\'', '\\']);
        let wildcard = written.find(['*', '<', '{', '$', '?', '%']);
        if let Some(at) = wildcard {
            written = &written[..=written[..at].rfind('/')?];
        }
        let is_part = |c: char| c.is_alphanumeric() || "/._-+@[]".contains(c);
        let is_group = |part: &&str| part.starts_with('(') && part.ends_with(')');
        let relative = written.trim_start_matches("./").trim_end_matches('/');
        let is_sure = matches!(form, Form::Import | Form::Started | Form::Run | Form::Diagram);
        let is_path = relative
            .split('/')
            .filter(|part| !is_group(part))
            .all(|part| !part.is_empty() && part.chars().all(is_part))
            && relative.contains(char::is_alphabetic)
            && !relative.starts_with(['-', '@'])
            && (written.contains('/') || has_known_extension(relative) || is_sure);
        at.span = start..start + written.len();
        is_path.then(|| Self {
            at,
            path: relative.to_owned(),
            form,
            is_folder: written.ends_with('/'),
            is_placeholder: is_placeholder(relative),
            below: None,
        })
    }

    pub(crate) fn is_file_name(&self) -> bool {
        has_known_extension(&self.path)
    }
}

fn below_home(written: &str) -> Option<&str> {
    let name = written.trim_start_matches(['$', '{']);
    let rest = tools::variables().find_map(|variable| name.strip_prefix(variable))?;
    rest.trim_start_matches(['}', '"', '\\']).strip_prefix('/')
}

pub(super) fn has_known_extension(name: &str) -> bool {
    !path::file_name(name).starts_with('.') | name.contains('/')
        && path::extension(name).is_some_and(|own| EXTENSIONS.split(' ').any(|known| known == own))
}

fn words(text: &str, run: &Span) -> impl Iterator<Item = Span> {
    let start = run.start;
    let parts = text[run.clone()].split_inclusive(char::is_whitespace);
    parts.scan(start, |next, part| {
        let (start, inner) = (*next, part.trim_start_matches(['(', '"', '\'', '“']));
        *next += part.len();
        let start = start + part.len() - inner.len();
        Some(
            start
                ..start
                    + inner
                        .trim_end()
                        .trim_end_matches([')', '"', '\'', '”', '.', ',', ';', ':', '!', '?'])
                        .len(),
        )
    })
}

/// Prose also has `and/or` and `Node.js`, so a word needs more to count.
pub(super) fn in_prose(text: &str, run: &Span, passage: usize) -> Vec<PathClaim> {
    let is_likely = |span: &Span| {
        let word = &text[span.clone()];
        word.ends_with(".md")
            || (word.contains('/') && (word.ends_with('/') || has_known_extension(word)))
            || word.matches('/').count() >= 2
    };
    let read = |span| PathClaim::read(text, At { span, passage: Some(passage) }, Form::Prose);
    words(text, run).filter(is_likely).filter_map(read).collect()
}

/// A comment in a code block often says which file the code is from.
pub(super) fn in_comments(text: &str, block: &Span, passage: usize) -> Vec<PathClaim> {
    let mut found = Vec::new();
    let mut start = block.start;
    for line in text[block.clone()].split_inclusive('\n') {
        if ["// ", "# "].iter().any(|mark| line.trim_start().starts_with(mark)) {
            let claims = in_prose(text, &(start..start + line.len()), passage).into_iter();
            found.extend(claims.map(|claim| PathClaim { form: Form::Loose, ..claim }));
        }
        start += line.len();
    }
    found
}
