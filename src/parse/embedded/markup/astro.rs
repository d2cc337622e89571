//! Astro's front matter and expressions.
//!
//! The markup in an expression is HTML. Where it is valid JSX too, it stays for the parser. Else it
//! is masked as a list of the expressions in it, which so keep their scope.

use lazy_regex::{regex, regex_is_match};

use super::Reader;
use crate::parse::embedded::braces::{self, Step};
use crate::parse::embedded::host::Host;
use crate::parse::embedded::part::Part;
use crate::parse::grammar::Language;
use crate::source::Span;

const MAX_DEPTH: usize = 64;

type Masks = Vec<(Span, &'static str)>;

impl Reader<'_> {
    /// Astro checks it as TSX, together with the template's expressions.
    pub(super) fn front_matter(&mut self) {
        let opening = regex!(r"\A(?:\s|<!--(?s:.*?)-->)*---");
        let Some(opening) = (self.host == Host::Astro).then(|| opening.find(self.text)).flatten()
        else {
            return;
        };
        let (text, start) = (self.text, opening.end());
        let is_fence = |at: &usize| {
            text.as_bytes()[*at..].starts_with(b"---")
                && text[..*at].trim_end_matches([' ', '\t']).ends_with('\n')
        };
        let end = braces::steps(text, start).map(|step| step.at).find(is_fence);
        let end = end.or_else(|| Some(start + text[start..].find("---")?)).unwrap_or(text.len());
        self.layout.parts.push(Part::statements(Language::Tsx, start..end));
        self.at = end;
    }

    /// `{…}`
    pub(super) fn astro_expression(&mut self) {
        let brace = self.at;
        let spread = regex!(r"\A\s*\.\.\.").find(&self.text[brace + 1..]);
        let start = brace + 1 + spread.map_or(0, |spread| spread.end());
        let (layout, expressions) = (&self.layout, self.template.parts.len());
        let lens = [layout.parts.len(), layout.regions.len(), layout.names.len()];
        self.depth += 1;
        let code = (self.depth <= MAX_DEPTH).then(|| self.astro_code(start)).flatten();
        self.depth -= 1;
        if let Some((end, masks)) = code {
            self.at = end + 1;
            return self.masked_expression(start..end, masks);
        }
        // What follows is read again, as markup alone.
        self.layout.parts.truncate(lens[0]);
        self.layout.regions.truncate(lens[1]);
        self.layout.names.truncate(lens[2]);
        self.template.parts.truncate(expressions);
        self.at = brace;
        self.leave_open();
    }

    /// The `}` that closes the code at `start`, and the masks for the markup in it.
    fn astro_code(&mut self, start: usize) -> Option<(usize, Masks)> {
        let (mut steps, mut masks) = (braces::steps(self.text, start), Vec::new());
        while let Some(step) = steps.next() {
            if step.is_closing() {
                return Some((step.at, masks));
            }
            if starts_markup(self.text, step) {
                self.at = step.at;
                self.mask_markup(&mut masks)?;
                steps.skip_to(self.at);
            }
        }
        None
    }

    fn mask_markup(&mut self, masks: &mut Masks) -> Option<()> {
        let (start, first, regions) =
            (self.at, self.template.parts.len(), self.layout.regions.len());
        let outer_is_jsx = std::mem::replace(&mut self.is_jsx, true);
        self.siblings()?;
        let inner = self.template.parts.split_off(first);
        if std::mem::replace(&mut self.is_jsx, outer_is_jsx) {
            // The tree has its strings and comments, but for those that are masked further in.
            let inner: Masks = inner.into_iter().flat_map(|part| part.masks).collect();
            let mut own = self.layout.regions.split_off(regions);
            own.retain(|(span, _)| {
                let next = inner.get(inner.partition_point(|mask| mask.0.end <= span.start));
                next.is_some_and(|mask| mask.0.start <= span.start)
            });
            self.layout.regions.extend(own);
            masks.extend(inner);
            return Some(());
        }
        let mut from = start;
        for part in inner {
            masks.push((from..part.span.start, if from == start { "(" } else { "," }));
            masks.extend(part.masks);
            from = part.span.end;
        }
        masks.push((from..self.at, if from == start { "__" } else { ")" }));
        Some(())
    }

    /// Moves past the elements that stand side by side here. `None` if they never end.
    fn siblings(&mut self) -> Option<()> {
        let mut open = Vec::new();
        loop {
            match self.rest() {
                [] => return None,
                _ if self.has_open_brace => return None,
                [b'<', b'!', b'-', b'-', ..] => {
                    self.comment();
                    self.is_jsx = false;
                }
                [b'<', b'/', ..] => {
                    let name = self.end_tag();
                    self.take_until(|byte| byte == b'>');
                    self.at = (self.at + 1).min(self.text.len());
                    self.is_jsx &= open.last() == Some(&name);
                    let near = open.iter().rev().take(MAX_DEPTH).position(|other| *other == name);
                    open.truncate(open.len() - near.map_or(0, |above| above + 1));
                }
                [b'<', next, ..] if next.is_ascii_alphabetic() || *next == b'>' => {
                    open.extend(self.element());
                }
                [b'{', ..] if self.has_braces() => self.astro_expression(),
                // HTML may leave an element open.
                [b'}', ..] if self.has_braces() => {
                    self.is_jsx = false;
                    return Some(());
                }
                [b'<' | b'>' | b'{' | b'}', ..] => (self.at, self.is_jsx) = (self.at + 1, false),
                _ => _ = self.take_until(|byte| b"<>{}".contains(&byte)),
            }
            if open.is_empty() {
                if !regex_is_match!(r"\A\s*(?:<[a-zA-Z>/!]|\{)", self.text.get(self.at..)?) {
                    return (!self.has_open_brace).then_some(());
                }
                self.skip_space();
                self.is_jsx = false;
            }
        }
    }
}

/// Whether `step` is a `<` where an operand must come, and not that of `<T,>(a: T) => a`.
fn starts_markup(text: &str, step: Step) -> bool {
    if step.byte != b'<' {
        return false;
    }
    let (before, rest) = text.split_at(step.at);
    let follows = |word: &&str| before.trim_end().ends_with(*word);
    (b"(,=:[&|?{;>".contains(&step.last) || ["return", "yield", "await"].iter().any(follows))
        && regex_is_match!(r"\A<(?:[a-zA-Z>]|!--)", rest)
        && !regex_is_match!(r"\A<\w+(?:\s*,|\s+extends\s)", rest)
}
