//! A Jupyter notebook's cells as one text, and the way between that text and the saved JSON.

use super::host::Host;
use super::magics;
use super::part::{Layout, Part};
use crate::parse::data::{self, DataError, Node, Value};
use crate::parse::grammar::Language;
use crate::parse::regions::{Dialect, Region, Regions};
use crate::source::{Source, Span};

/// Leaves room for what keeps one cell's code from running on into the next.
const BETWEEN_CELLS: &str = "\n\n\n";

pub(crate) struct Notebook {
    /// The text of all cells. Outputs and metadata are left out.
    pub(crate) cells: Source,
    /// `None` for a language that has no grammar here.
    pub(crate) kernel: Option<Language>,
    pub(super) layout: Layout,
    /// In order, and without gaps within a cell.
    runs: Vec<Run>,
    /// Each cell in `cells`, with the JSON that stands between two of its lines.
    joints: Vec<(Span, String)>,
}

/// Text that is saved as it reads, or one escaped character.
struct Run {
    text: Span,
    saved: Span,
}

impl Notebook {
    pub(crate) fn parse(saved: &Source) -> Result<Self, DataError> {
        let root = data::parse_json(saved.text())?;
        let setting = |[table, key]: [&str; 2]| {
            let value = root.get("metadata")?.get(table)?.get(key)?.as_str();
            value.filter(|value| !value.is_empty())
        };
        let name = [["kernelspec", "language"], ["language_info", "name"], ["kernelspec", "name"]]
            .into_iter()
            .find_map(setting);
        // A kernel may give its language a name of its own, as Sage does.
        let by_lexer = || language_named(setting(["language_info", "pygments_lexer"])?);
        let mut notebook = Self {
            cells: Source::default(),
            kernel: language_named(name.unwrap_or("python")).or_else(by_lexer),
            layout: Layout::default(),
            runs: Vec::new(),
            joints: Vec::new(),
        };
        // Format 3 keeps its cells in worksheets.
        let sheets = root.get("worksheets").map_or(std::slice::from_ref(&root), items);
        let mut text = String::new();
        for sheet in sheets.iter().filter(|sheet| sheet.value != Value::Null) {
            let Some(Value::List(cells)) = sheet.get("cells").map(|cells| &cells.value) else {
                return Err(malformed(sheet, "it has no list of `cells`"));
            };
            for cell in cells {
                notebook.add(cell, saved, &mut text)?;
            }
        }
        Ok(Self { cells: Source::new(text), ..notebook })
    }

    fn add(&mut self, cell: &Node, saved: &Source, text: &mut String) -> Result<(), DataError> {
        let Some(source) = cell.get("source").or(cell.get("input")) else { return Ok(()) };
        let start = text.len();
        for line in items(source) {
            let value =
                line.as_str().ok_or_else(|| malformed(line, "a cell's source is not text"))?;
            self.decode(value, line.span.start + 1, saved.text(), text);
        }
        let joint = match items(source).first().map(|line| line.span.start) {
            Some(first) if first != source.span.start => {
                let has_lines = saved.slice(source.span.start..first).contains('\n');
                let indentation = has_lines.then(|| format!("\n{}", saved.indentation(first)));
                format!("\",{}\"", indentation.as_deref().unwrap_or(" "))
            }
            _ => String::new(),
        };
        let span = start..text.len();
        self.joints.push((span.clone(), joint));
        let own = cell.get("metadata").and_then(|table| table.get("vscode")?.get("languageId"));
        let language = own.and_then(Node::as_str).map_or(self.kernel, language_named);
        match (cell.get("cell_type").and_then(Node::as_str), language) {
            (Some("code"), Some(Language::Python)) => {
                if let Some(part) = magics::part(text, span) {
                    self.layout.unread.extend(magics::unread(text, &part));
                    self.layout.parts.push(part);
                }
            }
            (Some("code"), Some(language)) => {
                self.layout.parts.push(Part::statements(language, span));
            }
            // R and Julia are the usual ones.
            (Some("code"), None) => {
                let regions = Regions::of_text(Dialect::HashComments, &text[span]);
                self.layout.regions.extend(regions.into_spans(start));
            }
            _ => self.layout.regions.push((span, Region::Prose)),
        }
        text.push_str(BETWEEN_CELLS);
        Ok(())
    }

    /// Appends `value`, whose spelling starts at `at` in `saved`.
    fn decode(&mut self, value: &str, mut at: usize, saved: &str, text: &mut String) {
        let (mut chars, mut is_plain) = (value.chars().peekable(), false);
        while let Some(mut c) = chars.next() {
            let len = |c: char, at: usize| match saved.as_bytes().get(at..).unwrap_or_default() {
                [b'\\', b'u', ..] => 6 * c.len_utf16(),
                [b'\\', ..] => 2,
                _ => c.len_utf8(),
            };
            let mut end = at + len(c, at);
            // As in every `Source`, lines end in `\n`.
            if c == '\r' {
                end += chars.next_if_eq(&'\n').map_or(0, |next| len(next, end));
                c = '\n';
            }
            let run = Run { text: text.len()..text.len() + c.len_utf8(), saved: at..end };
            let was_plain = std::mem::replace(&mut is_plain, run.text.len() == run.saved.len());
            match self.runs.last_mut().filter(|_| was_plain && is_plain) {
                Some(last) => (last.text.end, last.saved.end) = (run.text.end, end),
                None => self.runs.push(run),
            }
            text.push(c);
            at = end;
        }
    }

    /// Where a span of the cells is in the saved file.
    pub(crate) fn to_saved(&self, span: &Span) -> Span {
        map(&self.runs, span, |run| (&run.text, &run.saved))
    }

    /// Where a span of the saved file is in the cells.
    pub(crate) fn to_cells(&self, span: &Span) -> Span {
        map(&self.runs, span, |run| (&run.saved, &run.text))
    }

    /// The JSON that puts `new` in place of `span`, and where each of `marks` in `new` lies in it.
    /// `None` unless `span` is within one cell.
    pub(crate) fn spell(
        &self,
        saved: &Source,
        span: &Span,
        new: &str,
        marks: &[Span],
    ) -> Option<(String, Vec<Span>)> {
        let next = self.joints.partition_point(|(cell, _)| cell.end < span.end);
        let (_, joint) = self.joints.get(next).filter(|(cell, _)| cell.start <= span.start)?;
        let is_ascii = saved.slice(self.to_saved(span)).is_ascii()
            && !self.cells.slice(span.clone()).is_ascii();
        let (mut json, mut runs) = (String::new(), Vec::new());
        for (at, c) in new.char_indices() {
            if new[..at].ends_with('\n') {
                json += joint;
            }
            let start = json.len();
            if is_ascii && !c.is_ascii() {
                json.extend(
                    c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                );
            } else {
                let quoted = serde_json::Value::from(c.to_string()).to_string();
                json += &quoted[1..quoted.len() - 1];
            }
            runs.push(Run { text: at..at + c.len_utf8(), saved: start..json.len() });
        }
        let marks = marks.iter().map(|mark| map(&runs, mark, |run| (&run.text, &run.saved)));
        Some((json, marks.collect()))
    }
}

/// Takes `span` from the first side of `runs` to the second. What lies between runs has no width.
fn map(runs: &[Run], span: &Span, sides: fn(&Run) -> (&Span, &Span)) -> Span {
    let within = |run: &Run, offset: usize| match sides(run) {
        (from, to) if offset >= from.end => to.end,
        (from, to) if from.len() == to.len() => to.start + offset.saturating_sub(from.start),
        (_, to) => to.start,
    };
    let first = runs.get(runs.partition_point(|run| sides(run).0.end <= span.start));
    let last = runs[..runs.partition_point(|run| sides(run).0.start < span.end)].last();
    let first = first.filter(|run| !span.is_empty() || sides(run).0.start <= span.start);
    let start = first.or(last).map_or(0, |run| within(run, span.start));
    start..last.map_or(0, |run| within(run, span.end)).max(start)
}

/// The items of a list, or else the value itself.
fn items(node: &Node) -> &[Node] {
    match &node.value {
        Value::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}

fn malformed(node: &Node, message: &str) -> DataError {
    DataError { span: node.span.clone(), message: message.to_owned(), over_limit: false }
}

/// By a name such as `python3`, `C++17` or `deno`.
fn language_named(name: &str) -> Option<Language> {
    let name = name.to_ascii_lowercase();
    let language = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        name if name.contains("python") || name.contains("pyspark") => Language::Python,
        "sh" | "shell" | "shellscript" => Language::Bash,
        "deno" => Language::TypeScript,
        "c#" => Language::CSharp,
        name => name.parse().ok()?,
    };
    Host::Notebook.languages().contains(&language).then_some(language)
}
