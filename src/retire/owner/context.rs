//! A bad example in other surroundings, since a check may look at where the code stands.

use std::collections::{BTreeMap, BTreeSet};

use super::probe::Bench;
use super::snippet::{Snippet, shown};
use super::surrounding::Surrounding;
use super::tool::NAME;
use crate::parse::grammar;
use crate::source::Span;
use crate::tree::limits;

const BLOCKS: &[&str] =
    &["module", "program", "source_file", "block", "statement_block", "statement_list"];
const MAX_SEEN: usize = 8;

impl Surrounding {
    /// What `seen` matches in `hosts`, each with the first host that has it.
    fn sightings<'h>(&self, bench: Bench<'_>, hosts: &[&'h str]) -> Vec<(String, Option<&'h str>)> {
        let Some(regex) = &self.seen.0 else { return vec![(String::new(), None)] };
        let mut found = BTreeMap::new();
        for host in hosts {
            for seen in regex.find_iter(bench.tree.text_of(host, limits::CHECKED_FILE).text()) {
                found.entry(seen.as_str().to_owned()).or_insert(Some(*host));
            }
        }
        found.into_iter().take(MAX_SEEN).collect()
    }
}

/// An example, taken apart.
struct Parts {
    imports: String,
    /// All but the imports, and the statement that holds the match.
    bodies: BTreeSet<String>,
    matched: String,
}

impl Snippet {
    /// The example in each of the tool's contexts where the rule still bans it. Some need one of `hosts`.
    pub(super) fn in_contexts<'h>(
        &self,
        bench: Bench<'_>,
        hosts: &[&'h str],
    ) -> Vec<(Self, Option<&'h str>)> {
        let Some(Parts { imports, bodies, matched }) = self.parts(bench) else { return Vec::new() };
        let (mut seen_codes, mut variants) = (BTreeSet::from([self.code.clone()]), Vec::new());
        for context in &bench.setup.tool.contexts {
            for (seen, host) in context.sightings(bench, hosts) {
                let form = context.text.replace("{name}", NAME).replace("{seen}", &seen);
                let codes = match form.split_once("{code}") {
                    None => vec![form.replace("{expression}", &matched)],
                    Some((head, tail)) => {
                        let indent = format!("\n{}", head.rsplit('\n').next().unwrap_or_default());
                        bodies
                            .iter()
                            .map(|body| format!("{head}{}{tail}", body.replace('\n', &indent)))
                            .collect()
                    }
                };
                let title =
                    format!("{} {}", shown(&matched), context.name.replace("{seen}", &seen));
                let codes = codes.into_iter().map(|code| format!("{imports}{code}"));
                let banned = codes.filter(|code| seen_codes.insert(code.clone()));
                let banned = banned.filter_map(|code| self.if_banned(bench.set, bench.rule, code));
                variants
                    .extend(banned.map(|variant| (Self { title: title.clone(), ..variant }, host)));
            }
        }
        variants
    }

    fn parts(&self, bench: Bench<'_>) -> Option<Parts> {
        let span = self.findings(bench.set, bench.rule).first()?.location.span.clone();
        let ast = self.syntax(bench.set).filter(|_| !span.is_empty())?;
        let root = grammar::root_node(&ast);
        let (mut imports, mut rest, mut end) = (String::new(), String::new(), 0);
        for node in root.named_children(&mut root.walk()) {
            let is_import =
                node.kind().contains("import") || matches!(node.kind(), "package_clause");
            if is_import && (node.end_byte() <= span.start || span.end <= node.start_byte()) {
                rest.push_str(self.code.get(end..node.start_byte())?);
                imports.extend([self.code.get(node.byte_range())?, "\n"]);
                end = node.end_byte();
            }
        }
        rest.push_str(self.code.get(end..)?);
        let around =
            std::iter::successors(root.descendant_for_byte_range(span.start, span.end), |node| {
                node.parent()
            });
        let mut statements = around
            .filter(|node| node.parent().is_some_and(|parent| BLOCKS.contains(&parent.kind())));
        let core = statements.next().and_then(|node| self.dedented(node.byte_range()));
        let bodies = [rest.trim().to_owned()].into_iter().chain(core).collect();
        Some(Parts { imports, bodies, matched: self.dedented(span)? })
    }

    fn dedented(&self, span: Span) -> Option<String> {
        let line = self.code.get(..span.start)?.rsplit('\n').next()?;
        let indent = &line[..line.len() - line.trim_start().len()];
        Some(self.code.get(span)?.replace(&format!("\n{indent}"), "\n"))
    }
}
