//! Svelte's tags, blocks and directives.

use lazy_regex::regex;

use super::{Attribute, Reader};
use crate::parse::embedded::braces;

impl Reader<'_> {
    /// Takes the name in `use:a` and the like, and in `bind:a`, which is short for `bind:a={a}`.
    pub(super) fn svelte_directive(&mut self, attribute: &Attribute<'_>) {
        let Some((kind, rest)) = attribute.name.split_once(':') else { return };
        let start = attribute.start + kind.len() + 1;
        let span = start..start + rest.find('|').unwrap_or(rest.len());
        match kind {
            "use" | "transition" | "in" | "out" | "animate" => self.name(span),
            "bind" | "class" | "style" if !attribute.has_value => {
                self.layout.shorthands.push(span.clone());
                self.name(span);
            }
            _ => {}
        }
    }

    /// `{…}`
    pub(super) fn svelte_tag(&mut self) {
        let start = self.at + 1;
        if let Some(block_end) = regex!(r"\A\s*/\w+\s*\}").find(&self.text[start..]) {
            self.at = start + block_end.end();
            return;
        }
        let Some(end) = braces::closing(self.text, start) else { return self.leave_open() };
        self.at = end + 1;
        let lead = regex!(r"\A\s*(?:\.\.\.|:else\s+if\b|[#:@]\w*)").find(&self.text[start..end]);
        let (lead, span) = lead
            .map_or(("", start..end), |lead| (lead.as_str().trim_start(), start + lead.end()..end));
        let code = &self.text[..end];
        let outermost = || braces::steps(code, span.start).filter(|step| step.is_outermost());
        let word = |wanted: &'static str| {
            move |step: &braces::Step| {
                let after = code[step.at..].strip_prefix(char::is_whitespace);
                let after = after.and_then(|after| after.strip_prefix(wanted));
                after.is_some_and(|after| !after.starts_with(char::is_alphanumeric))
            }
        };
        let spaces = || outermost().filter(|step| step.byte.is_ascii_whitespace());
        let place = |step: Option<braces::Step>| step.map_or(end, |step| step.at);
        match lead {
            "#each" => {
                let context = place(spaces().filter(word("as")).last());
                let key = place(outermost().find(|step| step.byte == b'(' && step.at > context));
                self.expression(span.start..context);
                self.pattern(context..key);
                if let Some(close) = code.rfind(')').filter(|&close| close > key) {
                    self.expression(key + 1..close);
                }
            }
            "#await" => {
                let clause = place(spaces().find(|step| word("then")(step) || word("catch")(step)));
                self.expression(span.start..clause);
                self.pattern(clause..end);
            }
            "@const" => {
                let is_equals =
                    |step: &braces::Step| step.byte == b'=' && !code[step.at..].starts_with("=>");
                let equals = place(outermost().find(is_equals));
                self.pattern(span.start..equals);
                self.expression((equals + 1).min(end)..end);
            }
            "#snippet" => self.pattern(place(outermost().find(|step| step.byte == b'('))..end),
            ":then" | ":catch" => self.pattern(span),
            _ => self.expression(span),
        }
    }
}
