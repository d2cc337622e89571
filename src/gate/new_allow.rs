//! Writes an inline allow for a finding, where a comment can stand without changing the file's meaning.

use std::mem::{Discriminant, discriminant};

use pulldown_cmark::{Event, Tag};

use super::allows;
use crate::finding::Finding;
use crate::matcher::{File, Limits};
use crate::parse::data::DataFormat;
use crate::parse::directive::{self, Directive};
use crate::parse::grammar::Language;
use crate::parse::markdown;
use crate::parse::regions::Dialect;
use crate::source::{Source, path};
use crate::tree::Entry;

/// What opens a comment, and what closes it.
type Style = (&'static str, &'static str);

const HASH: Style = ("#", "");
const DASHES: Style = ("--", "");
const SLASHES: Style = ("//", "");
const BLOCK: Style = ("/*", " */");
const JSX: Style = ("{/*", " */}");
const MARKUP: Style = ("<!--", " -->");

/// The offset in `source` and the text to insert there. Its reason is left empty, so it covers
/// nothing until someone writes one. `None` if an allow is there already, or none can be.
pub(crate) fn new_allow(finding: &Finding, source: &Source) -> Option<(usize, String)> {
    let entry = Entry::in_memory(&finding.path, b"");
    let file = File::new(&entry, source, &Limits::default());
    let line = finding.location.start.line;
    let covers = |directive: &Directive, line: usize| {
        directive.rules.iter().any(|(id, _)| *id == finding.rule)
            && (directive.is_for_file || (directive.own_line..=directive.line).contains(&line))
    };
    if file.is_saved_notebook() || allows::in_file(&file).ok()?.iter().any(|it| covers(it, line)) {
        return None;
    }
    let is_for_file = finding.location.span == (0..0);
    let verb = if is_for_file { "allow-file" } else { "allow" };
    // XML forbids `--` inside a comment.
    let is_xml =
        file.dialect() == Some(Dialect::Markup) || path::extension(&finding.path) == Some("xhtml");
    let dash = if is_xml { "—" } else { "--" };
    let before = Shape::of(&file)?;
    spots(&file, line, is_for_file)?.into_iter().find_map(|spot| {
        let Spot { at, lead, style: (open, close), end } = spot;
        let text = |reason: &str| {
            format!("{lead}{open} goldsweep: {verb} {} {dash} {reason}{close}{end}", finding.rule)
        };
        let (head, tail) = source.text().split_at_checked(at)?;
        let tried = Source::new(format!("{head}{}{tail}", text("why")));
        let tried = File::new(&entry, &tried, &Limits::default());
        let holds = |it: &Directive| it.error.is_none() && covers(it, line + end.len());
        (allows::in_file(&tried).ok()?.iter().any(holds) && Shape::of(&tried)? == before)
            .then(|| (at, text("")))
    })
}

/// A place and a form to try.
struct Spot<'a> {
    at: usize,
    lead: &'a str,
    style: Style,
    /// A line end, or nothing.
    end: &'static str,
}

fn spots<'a>(file: &File<'a>, line: usize, is_for_file: bool) -> Option<Vec<Spot<'a>>> {
    let (source, dialect) = (file.source, file.dialect()?);
    let is_markdown = dialect == Dialect::Markdown;
    let comments: Vec<_> = file.regions().ok()?.comments().collect();
    let in_comment = |at: usize| comments.iter().any(|comment| comment.contains(&at));
    // Where a line's text starts, and that text.
    let text_of = |number: usize| {
        let span = source.line(number)?;
        let text = source.slice(span.clone()).trim_start();
        Some((span.end - text.len(), text.trim_end()))
    };
    let mut above = line;
    if is_for_file {
        // A shebang, a declaration and front matter must stay first.
        let heads: &[&str] = if is_markdown { &["---"] } else { &["#", "<?"] };
        while text_of(above).is_some_and(|it| heads.iter().any(|head| it.1.starts_with(head))) {
            above += 1;
        }
    }
    // Other tools' directives must stay next to their line.
    while text_of(above - 1).is_some_and(|(at, text)| {
        in_comment(at + usize::from(text.starts_with('{'))) && directive::addresses_a_tool(text)
    }) {
        above -= 1;
    }
    let ((start, text), at) = (text_of(above)?, source.line(above)?.start);
    let is_continued = text_of(above - 1).is_some_and(|(_, text)| text.ends_with('\\'));
    if is_continued || (above == 1 && ["#!", "<?"].iter().any(|head| text.starts_with(head))) {
        return None;
    }
    let head = source.slice(0..at);
    let is_quoted = comments.iter().any(|comment| comment.start < at && at < comment.end)
        || head.rfind("<![CDATA[") > head.rfind("]]>");
    // Only a line that opens with a tag is known to lie between tags.
    let is_between_tags = is_markdown || text.starts_with(['<', '{']);
    let fits =
        |style: &Style| style.1.is_empty() || (!is_quoted && (*style == BLOCK || is_between_tags));
    let lead = source.slice(at..start);
    let styles = styles(file, start)?.into_iter().filter(fits);
    let mut spots: Vec<_> = styles.map(|style| Spot { at, lead, style, end: "\n" }).collect();
    // A line of its own would split a paragraph, a list or a table.
    if is_markdown && spots.iter().any(|spot| spot.style == MARKUP) && !is_for_file {
        let (start, text) = text_of(line)?;
        let at = start + text.trim_end_matches(['|', '\\']).trim_end().len();
        spots.push(Spot { at, lead: " ", style: MARKUP, end: "" });
    }
    Some(spots)
}

/// The comments that may be right at `offset`.
fn styles(file: &File<'_>, offset: usize) -> Option<Vec<Style>> {
    use Language::*;
    let mut styles = match file.dialect()? {
        Dialect::PlainText => return None,
        // MDX has no HTML comments.
        Dialect::Markdown if path::extension(&file.entry.path) == Some("mdx") => vec![HASH],
        Dialect::Markdown => vec![MARKUP, HASH],
        Dialect::HashComments => vec![HASH],
        Dialect::Sql => vec![DASHES],
        Dialect::SlashComments => vec![SLASHES],
        Dialect::Markup => vec![MARKUP],
        Dialect::Parsed => match file.ast_at(offset).ok()?.map(|ast| *ast.lang()) {
            None | Some(Html | Json | Markdown) => Vec::new(),
            Some(Bash | Elixir | Hcl | Nix | Python | Ruby | Yaml) => vec![HASH],
            Some(Haskell | Lua) => vec![DASHES],
            Some(Css) => vec![BLOCK],
            Some(JavaScript | Tsx) => vec![SLASHES, JSX],
            Some(_) => vec![SLASHES],
        },
    };
    styles.extend(file.host().map(|_| MARKUP));
    Some(styles)
}

/// What a comment must leave as it is.
#[derive(PartialEq)]
struct Shape {
    syntax_errors: usize,
    is_sound_data: bool,
    /// Markdown's blocks and spans, but for HTML.
    elements: Vec<Discriminant<Tag<'static>>>,
    has_front_matter: bool,
}

impl Shape {
    fn of(file: &File<'_>) -> Option<Self> {
        let prose = if file.dialect()? == Dialect::Markdown { file.markdown().ok()? } else { "" };
        let element = |(event, _)| match event {
            Event::Start(tag) if tag != Tag::HtmlBlock => Some(discriminant(&tag.into_static())),
            _ => None,
        };
        let data = DataFormat::of(&file.entry.path).filter(|_| prose.is_empty());
        Some(Self {
            syntax_errors: match file.dialect()? {
                Dialect::Parsed => file.trees().ok()?.flaws().len(),
                _ => 0,
            },
            is_sound_data: data.is_none_or(|format| format.parse(file.text()).is_ok()),
            elements: markdown::events(prose).filter_map(element).collect(),
            has_front_matter: markdown::front_matter(prose).is_some(),
        })
    }
}
