//! Formatters sort neighbouring imports, and join or split their lists. So a run of imports is
//! spelt as one sorted line for each name.

use std::collections::HashMap;

use super::code::{Child, Family, Speller, children};

const MAX_NESTING: usize = 32;

impl Speller<'_> {
    /// How many of `parts`, from the first on, are one import that may change places with the next.
    pub(super) fn import_len(&self, parts: &[Child<'_>]) -> usize {
        let Some(first) = parts.first().map(|part| part.node) else { return 0 };
        let has = |kind: &str| children(first).iter().any(|part| part.node.kind() == kind);
        match (self.family, first.kind()) {
            // One that names nothing is there for its effects, which have an order.
            (Family::JavaScript, "import_statement") => usize::from(has("import_clause")),
            (Family::Python, "import_statement" | "import_from_statement") => {
                usize::from(!has("wildcard_import"))
            }
            // The comment above it is C code.
            (Family::Go, "import_declaration") => {
                usize::from(!self.text_of(first).contains("\"C\""))
            }
            (Family::Rust, "attribute_item" | "use_declaration") => {
                let is_item =
                    |part: &Child<'_>| !part.is_comment() && part.node.kind() != "attribute_item";
                let item = parts.iter().take(MAX_NESTING).position(is_item);
                item.filter(|&at| parts[at].node.kind() == "use_declaration").map_or(0, |at| at + 1)
            }
            _ => 0,
        }
    }

    /// One line for each name that `parts` import. `None` if their lists nest too deeply.
    pub(super) fn import(&mut self, parts: &[Child<'_>], nesting: usize) -> Option<Vec<String>> {
        let (mut heads, mut items) = (vec![String::new()], Vec::new());
        for &part in parts {
            let (node, kind) = (part.node, part.node.kind());
            let is_punctuation = [",", ";", "(", ")"].contains(&kind)
                || part.parent == "use_list" && !node.is_named();
            if part.is_comment() {
                self.comment(node);
                continue;
            } else if is_punctuation || self.is_blank(node) {
                self.pass(node.byte_range());
                continue;
            }
            let attribute = (kind == "attribute_item").then(|| self.text_of(node).to_owned());
            let spelt = match attribute.or_else(|| self.atom(part)) {
                Some(word) => {
                    self.pass(node.byte_range());
                    vec![word + " "]
                }
                None if nesting > MAX_NESTING => return None,
                None => self.import(&children(node), nesting + 1)?,
            };
            let is_item = match part.parent {
                "named_imports" | "import_spec_list" | "use_list" => node.is_named(),
                "import_statement" | "import_from_statement" => part.field == "name",
                _ => false,
            };
            if is_item { items.extend(spelt) } else { heads = each_with_each(&heads, &spelt) }
        }
        Some(if items.is_empty() { heads } else { each_with_each(&heads, &items) })
    }

    pub(super) fn push_imports(&mut self, mut lines: Vec<String>) {
        if self.family != Family::Python || !rebinds_a_name(&lines) {
            lines.sort();
        }
        lines.into_iter().for_each(|line| self.push(format!("import {line}")));
    }
}

fn each_with_each(heads: &[String], tails: &[String]) -> Vec<String> {
    heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect()
}

/// In Python the later import wins, so then their order matters.
fn rebinds_a_name(lines: &[String]) -> bool {
    let mut sources = HashMap::new();
    lines.iter().any(|line| {
        let module = line.strip_prefix("import ").filter(|_| !line.contains(" as "));
        let (name, source) = match module {
            Some(module) => (module.split(' ').next(), ""),
            None => (line.trim_end().rsplit(' ').next(), line.as_str()),
        };
        *sources.entry(name).or_insert(source) != source
    })
}
