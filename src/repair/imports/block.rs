//! A block of import statements as groups of rows, which can be changed and written out again.

use lazy_regex::regex_find;
use similar::{Algorithm, DiffTag};

use super::code::Code;
use super::context::Seen;
use super::language::{Language, Place};
use super::order::{Key, Order, position};
use crate::source::Span;

pub(super) struct Row {
    /// The comments above it, which stay whatever becomes of it.
    pub(super) lead: String,
    /// Whole lines. Empty once it is removed.
    pub(super) text: String,
    pub(super) key: Key,
    /// The key of its new text, until [`Block::sort_again`].
    pub(super) new_key: Option<Key>,
    /// It is there for its effect, on which the imports below it may count.
    pub(super) must_lead: bool,
}

struct Group {
    /// From the row above down to the last blank line.
    gap: String,
    rows: Vec<Row>,
}

/// Statements with only comments and blank lines between them.
pub(super) struct Block {
    pub(super) span: Span,
    pub(super) scope: usize,
    /// What starts the line of each.
    pub(super) indent: String,
    groups: Vec<Group>,
}

impl Block {
    pub(super) fn new(at: usize, scope: usize, indent: &str) -> Self {
        Self { span: at..at, scope, indent: indent.to_owned(), groups: Vec::new() }
    }

    /// Adds a row that the file has at `lines`.
    pub(super) fn push(&mut self, code: &Code<'_>, lines: Span, row: Row) {
        let between = &code.text[self.span.end..lines.start];
        let gap = regex_find!(r"\A(?s:.*\n)?[ \t]*\n", between).unwrap_or_default();
        let row = Row { lead: between[gap.len()..].to_owned(), ..row };
        match self.groups.last_mut().filter(|_| gap.is_empty()) {
            Some(group) => group.rows.push(row),
            None => self.groups.push(Group { gap: gap.to_owned(), rows: vec![row] }),
        }
        self.span.end = lines.end;
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.groups.iter().flat_map(|group| &group.rows)
    }

    /// Keeps each sorted group sorted: in Rust, a name that joins a statement may move it.
    pub(super) fn sort_again(&mut self, orders: &[Order<Key>]) {
        for rows in self.groups.iter_mut().map(|group| &mut group.rows) {
            let order =
                orders.iter().find(|order| rows.is_sorted_by(|a, b| order(&a.key, &b.key).is_le()));
            for row in rows.iter_mut() {
                if let Some(key) = row.new_key.take() {
                    row.key = key;
                }
            }
            // A comment may be a heading, or begin above the group.
            let order = order.filter(|_| rows.iter().all(|row| row.lead.is_empty()));
            order.inspect(|order| rows.sort_by(|a, b| order(&a.key, &b.key)));
        }
    }

    /// Whether it imports from the package that `key` does.
    pub(super) fn has_kin(&self, key: &Key) -> bool {
        self.rows().any(|row| kinship(&row.key, key) > 1)
    }

    /// Puts a new statement among its kin, else with its class, else where that class belongs.
    pub(super) fn insert(
        &mut self,
        code: &Code<'_>,
        language: &dyn Language,
        key: Key,
        text: &str,
    ) {
        let text = format!("{}{text}\n", self.indent);
        let row = Row { lead: String::new(), text, key, new_key: None, must_lead: false };
        let leading =
            self.groups.iter().take_while(|group| group.rows.iter().all(|row| row.must_lead));
        let first = leading.count().min(self.groups.len().saturating_sub(1));
        let closeness = |index: &usize| {
            let each = self.groups[*index].rows.iter().map(|other| kinship(&other.key, &row.key));
            (each.clone().max().unwrap_or(0), each.filter(|&kinship| kinship > 0).count())
        };
        let closest = (first..self.groups.len()).max_by_key(closeness);
        let index = match closest.filter(|index| closeness(index).0 > 0) {
            Some(index) => index,
            None => {
                let is_above = |group: &Group| {
                    group
                        .rows
                        .iter()
                        .any(|other| other.must_lead || other.key.class < row.key.class)
                };
                let above = self.groups.iter().rposition(is_above);
                let beside = above.unwrap_or(0);
                let other = self.groups.get(beside).and_then(|group| match above {
                    Some(_) => group.rows.last(),
                    None => group.rows.first(),
                });
                if other.is_none_or(|other| {
                    self.parts(code, language, [other.key.class, row.key.class])
                }) {
                    let index = above.map_or(0, |above| above + 1);
                    return self
                        .groups
                        .insert(index, Group { gap: String::new(), rows: vec![row] });
                }
                beside
            }
        };
        let rows = &mut self.groups[index].rows;
        let leading = rows.iter().take_while(|row| row.must_lead).count();
        let keys: Vec<_> = rows[leading..].iter().map(|row| &row.key).collect();
        let after_kin = || {
            let kin = keys
                .iter()
                .enumerate()
                .max_by_key(|(_, key)| (kinship(key, &row.key), key.class <= row.key.class));
            kin.filter(|(_, key)| key.class <= row.key.class).map_or(0, |(at, _)| at + 1)
        };
        let at =
            leading + position(&keys, &row.key, &language.orders(code)).unwrap_or_else(after_kin);
        // A comment above a group is its heading.
        let lead =
            rows.first_mut().filter(|_| at == 0).map(|first| std::mem::take(&mut first.lead));
        rows.insert(at, Row { lead: lead.unwrap_or_default(), ..row });
    }

    /// Whether a blank line usually stands between imports of these classes.
    fn parts(&self, code: &Code<'_>, language: &dyn Language, mut classes: [u8; 2]) -> bool {
        classes.sort_unstable();
        let usual = || {
            code.vote(|_, statements| {
                let [.., above, below] = statements else { return None };
                let class = |seen: &Seen| language.key(code, seen.module(), &seen.text).class;
                let mut pair = [class(above), class(below)];
                pair.sort_unstable();
                (pair == classes).then_some(below.follows_blank_line)
            })
        };
        classes[1] == Key::APART
            || usual().unwrap_or_else(|| language.parts_classes(classes, self.groups.len()))
    }

    fn render(&self) -> String {
        let mut text = String::new();
        for group in &self.groups {
            let rows = group.rows.iter().flat_map(|row| [row.lead.as_str(), &row.text]);
            let pieces: Vec<_> = rows.filter(|piece| !piece.is_empty()).collect();
            let gap = match (group.gap.trim().is_empty(), text.is_empty(), pieces.is_empty()) {
                (true, true, _) | (true, _, true) => "",
                (false, true, _) => group.gap.trim_start_matches('\n'),
                _ if group.gap.is_empty() => "\n",
                _ => &group.gap,
            };
            for piece in std::iter::once(gap).chain(pieces).filter(|piece| !piece.is_empty()) {
                // Only the last line of a file lacks its end.
                text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
                text.push_str(piece);
            }
        }
        text
    }

    /// The lines that differ from those of the file.
    pub(super) fn edits(&self, code: &Code<'_>, language: &dyn Language) -> Vec<(Span, String)> {
        let (span, new) = language.frame(code, self.span.clone(), self.render());
        if new.is_empty() {
            return vec![(with_spare_blank_lines(code.text, span), new)];
        }
        let [old, new] = [&code.text[span.clone()], new.as_str()]
            .map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let offset =
            |line: usize| span.start + old[..line].iter().map(|it| it.len()).sum::<usize>();
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let (mut edits, mut line) = (Vec::new(), 0);
        for op in ops {
            let end = line + op.old_range().len();
            if op.tag() != DiffTag::Equal {
                edits.push((offset(line)..offset(end), new[op.new_range()].concat()));
            }
            line = end;
        }
        edits
    }

    /// Puts a block that the file lacks at `place`, with blank lines around it.
    pub(super) fn start(
        &self,
        code: &Code<'_>,
        language: &dyn Language,
        place: &Place,
    ) -> (Span, String) {
        let (text, rows) = (code.text, language.frame(code, self.span.clone(), self.render()).1);
        let rest = regex_find!(r"\A;?[ \t]*(?:(?://|#).*)?\n", &text[place.after..]);
        let has_prologue = place.after > place.scope;
        let line = match rest {
            _ if place.after == 0 => 0,
            Some(rest) => place.after + rest.len(),
            None => {
                let at = place.after + usize::from(text[place.after..].starts_with(';'));
                return (at..at, format!("\n{rows}"));
            }
        };
        let blanks: Vec<_> =
            text[line..].split_inclusive('\n').take_while(|it| it.trim().is_empty()).collect();
        let below = &text[line + blanks.concat().len()..];
        let above = blanks.first().filter(|_| has_prologue);
        let at = line + above.map_or(0, |blank| blank.len());
        let missing =
            language.blank_lines_before(below).saturating_sub(blanks.len() - above.iter().len());
        let before = if has_prologue && above.is_none() { "\n" } else { "" };
        (at..at, format!("{before}{rows}{}", "\n".repeat(missing)))
    }
}

/// 0 for another class, 1 for the same, and more for each name that the modules share.
fn kinship(a: &Key, b: &Key) -> usize {
    if a.class == b.class { 1 + a.shared_names(b) } else { 0 }
}

/// Lines that go, with the shorter of the runs of blank lines around them.
pub(super) fn with_spare_blank_lines(text: &str, span: Span) -> Span {
    let is_blank = |line: &&str| line.trim().is_empty();
    let above: Vec<_> =
        text[..span.start].split_inclusive('\n').rev().take_while(is_blank).collect();
    let below: Vec<_> = text[span.end..].split_inclusive('\n').take_while(is_blank).collect();
    let (start, end) = (span.start - above.concat().len(), span.end + below.concat().len());
    let opens_scope = start == 0 || text[..start].trim_end().ends_with(['{', ':', '>']);
    let takes_above = !opens_scope && (above.len() < below.len() || end == text.len());
    if takes_above { start..span.end } else { span.start..end }
}
