//! Adds to and takes from a list with commas, and leaves the rest of its layout alone.

use super::order::{Order, position};
use crate::source::Span;

/// The text of a statement, and where the items of its list are.
pub(super) struct List {
    pub(super) text: String,
    items: Vec<Span>,
}

impl List {
    /// `items` are in the file, in which `text` starts at `start`.
    pub(super) fn new(text: &str, start: usize, items: impl IntoIterator<Item = Span>) -> Self {
        let items = items.into_iter().map(|item| item.start - start..item.end - start);
        Self { text: text.to_owned(), items: items.collect() }
    }

    pub(super) fn items(&self) -> Vec<&str> {
        self.items.iter().map(|item| &self.text[item.clone()]).collect()
    }

    /// Takes out the items at the ascending indexes `removed`, and puts in `added`. The list has an
    /// item before and after.
    pub(super) fn edit(&mut self, removed: &[usize], added: &[String], orders: &[Order<str>]) {
        let mut goes: Vec<_> = (0..self.items.len()).map(|at| removed.contains(&at)).collect();
        for new in added {
            let index = position(&self.items(), new.as_str(), orders).unwrap_or(goes.len());
            self.insert(index, new);
            goes.insert(index, false);
        }
        (0..goes.len()).rev().filter(|&index| goes[index]).for_each(|index| self.remove(index));
    }

    fn insert(&mut self, index: usize, new: &str) {
        let anchor = self.items[index.saturating_sub(1)].clone();
        let (at, before, after) = match self.own_line(&anchor) {
            Some(line) => {
                let indent = self.text[line.start..anchor.start].to_owned();
                if index == 0 {
                    (line.start, indent, ",\n")
                } else if self.has_comma(&anchor) {
                    (line.end, indent, ",\n")
                } else {
                    self.splice(anchor.end..anchor.end, ",");
                    (line.end + 1, indent, "\n")
                }
            }
            None if index == 0 => (anchor.start, String::new(), ", "),
            None => (anchor.end, ", ".to_owned(), ""),
        };
        self.splice(at..at, &format!("{before}{new}{after}"));
        self.items.insert(index, at + before.len()..at + before.len() + new.len());
    }

    fn remove(&mut self, index: usize) {
        let item = self.items.remove(index);
        let previous = index.checked_sub(1).map(|index| self.items[index].clone());
        let comma = lazy_regex::regex_find!(r"\A\s*,[ \t]*", &self.text[item.end..]).map(str::len);
        let is_last = index == self.items.len();
        let span = match (self.own_line(&item), previous.clone()) {
            (Some(line), _) => line,
            (None, Some(previous))
                if is_last && self.text[previous.end..item.start].trim() == "," =>
            {
                previous.end..item.end
            }
            (None, _) => item.start..item.end + comma.unwrap_or(0),
        };
        let was_line = self.text[span.clone()].ends_with('\n');
        self.splice(span, "");
        let bare = previous
            .filter(|last| was_line && comma.is_none() && self.text[last.end..].starts_with(','));
        if let Some(last) = bare {
            self.splice(last.end..last.end + 1, "");
        }
    }

    fn has_comma(&self, item: &Span) -> bool {
        self.text[item.end..].trim_start().starts_with(',')
    }

    /// The line of an item that shares it with nothing but its comma and a comment.
    fn own_line(&self, item: &Span) -> Option<Span> {
        let start = self.text[..item.start].trim_end_matches([' ', '\t']).strip_suffix('\n')?.len();
        let rest =
            lazy_regex::regex_find!(r"\A[ \t]*,?[ \t]*(?:(?://|#).*)?\n", &self.text[item.end..])?;
        let is_continued = self.text[..start].ends_with('\\');
        (!is_continued).then_some(start + 1..item.end + rest.len())
    }

    fn splice(&mut self, span: Span, new: &str) {
        for item in self.items.iter_mut().filter(|item| item.start >= span.end) {
            *item = item.start - span.len() + new.len()..item.end - span.len() + new.len();
        }
        self.text.replace_range(span, new);
    }
}

/// One item a line, each with its comma.
pub(super) fn exploded(items: &[&str], indent: &str, step: &str) -> String {
    let lines = items.iter().map(|item| format!("\n{indent}{step}{item},"));
    lines.chain([format!("\n{indent}")]).collect()
}

pub(super) fn fits(indent: &str, line: &str, width: usize) -> bool {
    indent.len() + line.chars().count() <= width
}

#[cfg(test)]
mod tests {
    use super::List;

    #[test]
    fn the_layout_stays() {
        for (old, removed, added, new) in [
            ("{ a, c }", &[][..], "b", "{ a, b, c }"),
            ("{b}", &[], "a", "{a, b}"),
            ("{ a, }", &[], "b", "{ a, b, }"),
            ("{ a }", &[0], "b", "{ b }"),
            ("{ b }", &[0], "a", "{ a }"),
            ("{ a, b, c }", &[1, 2], "", "{ a }"),
            ("{ a, /* X */ b }", &[1], "", "{ a, /* X */  }"),
            ("{\n  a, // X\n  c\n}", &[], "b", "{\n  a, // X\n  b,\n  c\n}"),
            ("{\n  a // X\n}", &[], "b", "{\n  a, // X\n  b\n}"),
            ("{\n  a,\n  b // X\n}", &[1], "", "{\n  a\n}"),
            ("(\n  a,\n  b,\n)", &[0], "c", "(\n  b,\n  c,\n)"),
            ("a, \\\n  b, \\\n  c", &[1], "", "a, \\\n  \\\n  c"),
        ] {
            let items = old.match_indices(char::is_lowercase).map(|(at, _)| at..at + 1);
            let mut list = List::new(old, 0, items);
            let added: Vec<_> = added.chars().map(String::from).collect();
            list.edit(removed, &added, &[Ord::cmp]);
            assert_eq!(list.text, new);
        }
    }
}
