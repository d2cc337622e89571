//! The imports through which a module's definitions can be reached without their names.

use lazy_regex::{regex, regex_is_match};
use serde::{Deserialize, Serialize};

use super::Outline;
use crate::parse::grammar::Ast;
use crate::repo::imports::{self, Binding, BindingKind, Family, Reexport, Written};
use crate::repo::mentions::{self, Word};
use crate::source::{Source, path};

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::garbage) struct Link {
    pub(in crate::garbage) written: Written,
    pub(in crate::garbage) kind: LinkKind,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::garbage) enum LinkKind {
    /// The file passes on all that the module exports.
    Glob,
    /// `export * as name`.
    Namespace(String),
    /// The module is handed on as a value, or its name is computed.
    Whole,
}

/// Stands among the words of each file that imports a module with this last name.
pub(in crate::garbage) fn import_word(stem: &str) -> Word {
    mentions::word(stem) ^ 0x5bd1_e995
}

pub(super) fn read(
    family: Family,
    ast: &Ast,
    source: &Source,
    outline: &mut Outline,
    imported: &mut Vec<Word>,
) {
    if matches!(family, Family::Go | Family::Rust) {
        return;
    }
    let (text, (written, bindings)) =
        (source.text(), imports::read_with_bindings(family, ast, source));
    let inspected = if family == Family::Python { inspected(text) } else { Vec::new() };
    let mut is_bound = vec![false; written.len()];
    for binding in &bindings {
        let Some(import) = written.get(binding.import) else { continue };
        is_bound[binding.import] = true;
        let local = binding.local.as_ref().map_or("", |local| local.text.as_str());
        let is_passed_on = binding.reexport == Reexport::Only;
        let kind = match (family, binding.kind) {
            (_, BindingKind::Glob) => Some(LinkKind::Glob),
            (Family::Python, _) => {
                imported.extend(binding.imported.as_ref().map(|name| import_word(&name.text)));
                let names = [local, binding.module.as_str()];
                names.iter().any(|name| inspected.contains(name)).then_some(LinkKind::Whole)
            }
            (_, BindingKind::Namespace) if is_passed_on => {
                Some(LinkKind::Namespace(local.to_owned()))
            }
            (_, BindingKind::Namespace) => {
                is_handed_on(text, local, binding).then_some(LinkKind::Whole)
            }
            _ => {
                let is_same = binding.imported.as_ref().is_some_and(|name| name.text == local);
                outline.passed_on.extend((is_passed_on && is_same).then(|| mentions::word(local)));
                None
            }
        };
        outline.links.extend(kind.map(|kind| Link { written: import.clone(), kind }));
    }
    for (import, is_bound) in written.into_iter().zip(is_bound) {
        imported.push(import_word(match family {
            Family::Python => import.module().rsplit('.').next().unwrap_or_default(),
            _ => path::stem(import.module()),
        }));
        // What takes a member from `import()` at once names that member.
        let after = text.get(import.site.span.end..).unwrap_or_default();
        let takes_member = regex_is_match!(
            r"(?-u)\A(?:\)?\.\w+[ \n;,.)<>]|\s*\.then\(\s*\(\s*\{|\s*\.then\(\s*\(?\w+\)?\s*=>\s*(?:\(\{\s*default:\s*)?\w+\.\w)",
            after
        );
        if !is_bound && (import.module().is_empty() || !takes_member) {
            outline.links.push(Link { written: import, kind: LinkKind::Whole });
        }
    }
}

/// Whether a namespace is used other than by the name of a member.
fn is_handed_on(text: &str, local: &str, binding: &Binding) -> bool {
    let own = binding.local.as_ref().map(|name| name.span.start);
    mentions::places(text, local).any(|at| {
        Some(at) != own
            && !binding.statement.contains(&at)
            && is_whole_value(text, at..at + local.len())
    })
}

/// Whether the name at `span` seems to stand alone in code.
pub(in crate::garbage) fn is_whole_value(text: &str, span: std::ops::Range<usize>) -> bool {
    let line = text[..span.start].rsplit('\n').next().unwrap_or_default();
    !mentions::is_comment(line.as_bytes())
        && !line.ends_with(['/', '-', '\'', '"'])
        && (!line.ends_with('.') || line.ends_with("..."))
        && !regex_is_match!(
            r"(?-u)\A(?:\s*\??\.\s*[A-Za-z_$]|[ \t]+[A-Za-z]{3}|:)",
            &text[span.end..]
        )
}

/// The names whose members a Python file looks up by computed names.
fn inspected(text: &str) -> Vec<&str> {
    let calls = regex!(
        r#"(?-u)\b(?:(?:getmembers|vars|dir)\(\s*([\w.]+)|getattr\(\s*([\w.]+)\s*,\s*(?:f["']|[A-Za-z_]))|\b(\w+)\.__dict__"#
    );
    let may_hold =
        ["getmembers(", "vars(", "dir(", "getattr(", "__dict__"].iter().any(|it| text.contains(it));
    let found = calls.captures_iter(if may_hold { text } else { "" });
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str())).collect()
}
