//! Tells the comments, strings, code and prose of a file apart.

use pulldown_cmark::{Event, Tag};

use super::grammar::{self, Ast};
use super::markdown;
use crate::source::{Span, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Comment,
    String,
    Code,
    Prose,
}

/// How the regions of a file are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// By syntax trees: its own, or those of the code that it embeds.
    Parsed,
    Markdown,
    /// Settings and build files with `#` comments and quoted strings.
    HashComments,
    /// `--` and `/* */` comments.
    Sql,
    /// `//` and `/* */` comments, in files that have no grammar here.
    SlashComments,
    /// `<!-- -->` comments.
    Markup,
    PlainText,
}

impl Dialect {
    pub(crate) fn of(file: &str) -> Option<Self> {
        let name = path::file_name(file);
        let kind = path::extension(file).unwrap_or(name);
        Some(match kind {
            "md" | "markdown" | "mdx" | "mdc" | ".cursorrules" | ".windsurfrules"
            | ".clinerules" => Self::Markdown,
            _ if name.starts_with(".roorules") => Self::Markdown,
            "txt"
                if name.contains("requirements")
                    || name.contains("constraints")
                    || name == "CMakeLists.txt" =>
            {
                Self::HashComments
            }
            "toml" | "ini" | "cfg" | "conf" | "mk" | "cmake" | "just" | "properties" | "ps1"
            | "pl" | "r" | "R" | "graphql" | "Dockerfile" | "Containerfile" | "Makefile"
            | "GNUmakefile" | "justfile" | "Justfile" | "Gemfile" | "Rakefile" | "CODEOWNERS"
            | ".env" | ".gitignore" | ".gitattributes" | ".dockerignore" | ".editorconfig"
            | ".npmrc" => Self::HashComments,
            _ if name.starts_with("Dockerfile.") || name.starts_with(".env.") => Self::HashComments,
            "sql" => Self::Sql,
            "jsonc" | "json5" | "proto" | "gradle" | "groovy" | "less" | "scss" | "prisma"
            | "mod" => Self::SlashComments,
            "vue" | "svelte" | "astro" | "ipynb" => Self::Parsed,
            "xml" | "svg" | "plist" | "csproj" => Self::Markup,
            "txt" | "rst" | "adoc" => Self::PlainText,
            _ => grammar::language_of(file).map(|_| Self::Parsed)?,
        })
    }
}

/// Sorted, disjoint spans; all text between them is of the region `rest`.
#[derive(Debug)]
pub(crate) struct Regions {
    spans: Vec<(Span, Region)>,
    rest: Region,
}

impl Regions {
    /// The regions of a file in any dialect but [`Dialect::Parsed`].
    pub(crate) fn of_text(dialect: Dialect, text: &str) -> Self {
        let (spans, rest) = match dialect {
            Dialect::Markdown => (markdown_spans(text), Region::Prose),
            Dialect::HashComments => (lex(text, "#", false), Region::Code),
            Dialect::Sql => (lex(text, "--", true), Region::Code),
            Dialect::SlashComments => (lex(text, "//", true), Region::Code),
            Dialect::Markup => (html_comments(text, 0..text.len()), Region::Code),
            Dialect::PlainText => (Vec::new(), Region::Prose),
            Dialect::Parsed => (Vec::new(), Region::Code),
        };
        Self { spans, rest }
    }

    /// The regions of a file's trees, with the `spans` that lie outside them.
    pub(super) fn of_syntax(asts: &[Ast], mut spans: Vec<(Span, Region)>) -> Self {
        for ast in asts {
            add_syntax_spans(ast, &mut spans);
        }
        spans.sort_by_key(|(span, _)| span.start);
        Self { spans, rest: Region::Code }
    }

    /// For a text that stands at `offset` in another.
    pub(crate) fn into_spans(self, offset: usize) -> impl Iterator<Item = (Span, Region)> {
        self.spans
            .into_iter()
            .map(move |(span, region)| (offset + span.start..offset + span.end, region))
    }

    pub(crate) fn at(&self, offset: usize) -> Region {
        let next = self.spans.partition_point(|(span, _)| span.end <= offset);
        self.spans
            .get(next)
            .filter(|(span, _)| span.start <= offset)
            .map_or(self.rest, |(_, region)| *region)
    }

    pub(crate) fn comments(&self) -> impl Iterator<Item = Span> {
        self.spans
            .iter()
            .filter(|(_, region)| *region == Region::Comment)
            .map(|(span, _)| span.clone())
    }
}

fn add_syntax_spans(ast: &Ast, spans: &mut Vec<(Span, Region)>) {
    // The enclosing nodes that set a region, each with its end. Code may nest in strings, and back.
    let mut open: Vec<(usize, Region)> = Vec::new();
    let mut done = 0;
    let mut advance = |open: &mut Vec<(usize, Region)>, to: usize| {
        while let Some(&(end, region)) = open.last() {
            if region != Region::Code && done < end.min(to) {
                spans.push((done..end.min(to), region));
            }
            done = done.max(end.min(to));
            if end > to {
                break;
            }
            open.pop();
        }
        done = done.max(to);
    };
    grammar::walk(grammar::root_node(ast), |node, _| {
        let Some(region) = region_of_kind(node.kind()).filter(|_| node.is_named()) else {
            return true;
        };
        if open.last().is_none_or(|&(end, current)| current != region || end <= node.start_byte()) {
            advance(&mut open, node.start_byte());
            open.push((node.end_byte(), region));
        }
        region != Region::Comment
    });
    advance(&mut open, usize::MAX);
}

/// Grammars agree closely enough on their names for these to be told by name.
fn region_of_kind(kind: &str) -> Option<Region> {
    const STRINGS: &[&str] = &[
        "heredoc_body",
        "nowdoc_body",
        "text_block",
        "char_literal",
        "character_literal",
        "rune_literal",
        "charlist",
        "quoted_attribute_value",
        "double_quote_scalar",
        "single_quote_scalar",
        "block_scalar",
        "string_scalar",
        "string_value",
        "string_lit",
        "template_literal",
        "string_expression",
        "indented_string_expression",
        "interpolated_string_expression",
    ];
    if kind.ends_with("comment") || kind == "haddock" {
        Some(Region::Comment)
    } else if kind.contains("interpolation") || kind.ends_with("substitution") {
        Some(Region::Code)
    } else if kind.ends_with("string")
        || kind.ends_with("string_literal")
        || STRINGS.contains(&kind)
    {
        Some(Region::String)
    } else {
        None
    }
}

fn markdown_spans(text: &str) -> Vec<(Span, Region)> {
    let mut spans = Vec::new();
    if let Some(block) = markdown::front_matter(text) {
        let mut done = 0;
        for (span, region) in lex(&text[..block.body_start], "#", false) {
            spans.extend([(done..span.start, Region::Code), (span.clone(), region)]);
            done = span.end;
        }
        spans.push((done..block.body_start, Region::Code));
    }
    for (event, span) in markdown::events(text) {
        match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => spans.push((span, Region::Code)),
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                spans.extend(html_comments(text, span))
            }
            _ => {}
        }
    }
    spans
}

fn html_comments(text: &str, within: Span) -> Vec<(Span, Region)> {
    let mut spans = Vec::new();
    let mut done = within.start;
    while let Some(found) = text[done..within.end].find("<!--") {
        let start = done + found;
        done = text[start..within.end].find("-->").map_or(within.end, |len| start + len + 3);
        spans.push((start..done, Region::Comment));
    }
    spans
}

/// Finds comments and strings where there is no grammar. An unclosed quote is an apostrophe.
fn lex(text: &str, line_comment: &str, block_comments: bool) -> Vec<(Span, Region)> {
    let bytes = text.as_bytes();
    let mut spans = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let len_through = |skip: usize, closer: &[u8]| {
            memchr::memmem::find(&rest[skip..], closer).map(|len| skip + len + closer.len())
        };
        let after_word =
            at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || b":/$".contains(&bytes[at - 1]));
        let token = if rest.starts_with(line_comment.as_bytes()) && !after_word {
            Some((memchr::memchr(b'\n', rest).unwrap_or(rest.len()), Region::Comment))
        } else if block_comments && rest.starts_with(b"/*") {
            Some((len_through(2, b"*/").unwrap_or(rest.len()), Region::Comment))
        } else if rest.starts_with(b"\"\"\"") || rest.starts_with(b"'''") {
            Some((len_through(3, &rest[..3]).unwrap_or(rest.len()), Region::String))
        } else if rest[0] == b'"' || (rest[0] == b'\'' && !after_word) {
            quoted_len(rest).map(|len| (len, Region::String))
        } else {
            None
        };
        let len = token.map_or(1, |(len, _)| len);
        spans.extend(token.map(|(_, region)| (at..at + len, region)));
        at += len;
    }
    spans
}

fn quoted_len(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *rest.get(at)? {
            b'\n' => return None,
            b'\\' if rest[0] == b'"' => at += 2,
            byte if byte == rest[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}
