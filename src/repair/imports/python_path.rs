//! Python code that extends `sys.path`, above which the tree's own modules may not be found.

use std::collections::BTreeSet;

use lazy_regex::regex;

use super::code::Code;
use super::context::Refusable;
use super::language::Import;
use crate::repo::names::Space;

/// The end of the last top-level statement that must run before `import`; 0 if none must.
pub(super) fn end_of_setup(code: &Code<'_>, import: &Import, site: usize) -> Refusable<usize> {
    if import.home.is_empty() || import.module.starts_with('.') {
        return Ok(0);
    }
    let (mut open, mut seen, mut setup) = (changes(code), BTreeSet::new(), Vec::new());
    while let Some(at) = open.pop() {
        let around = code.around(at..at + 1);
        let [.., top, _] = around[..] else { continue };
        let function = around.iter().rfind(|it| it.kind() == "function_definition");
        let name = function.filter(|it| !it.byte_range().contains(&site));
        match name.and_then(|it| it.child_by_field_name("name")).map(|it| code.slice(it)) {
            // A function changes it when it is called.
            Some(name) if seen.insert(name) => {
                open.extend(code.scope.mentions(name, Space::Any).map(|(at, _)| at));
            }
            Some(_) => {}
            None => setup.push(top.byte_range()),
        }
    }
    let Some(end) = setup.iter().map(|span| span.end).max() else { return Ok(0) };
    // What the file already takes from that package shows where it can be found.
    let package = import.module.split('.').next();
    let kin = code.bindings.iter().find(|it| {
        it.module.split('.').next() == package
            && it.statement.end <= site
            && code.line_start(it.statement.start) == it.statement.start
    });
    match kin {
        Some(kin) => {
            let ends = setup.iter().map(|span| span.end);
            Ok(ends.filter(|&end| end <= kin.statement.start).max().unwrap_or(0))
        }
        None if end <= site => Ok(end),
        None => Err(format!("`{}` may be found only once `sys.path` is set", import.module)),
    }
}

fn changes(code: &Code<'_>) -> Vec<usize> {
    let is_imported = code.bindings.iter().any(|it| {
        it.module == "sys" && it.local.as_ref().is_some_and(|local| local.text == "path")
    });
    let pattern = regex!(
        r"(sys\.|\b)path\s*(\.(insert|append|extend)\b|(\[[^\]\n]*\]\s*)?\+?=[^=])|addsitedir\("
    );
    let found = pattern.find_iter(code.text);
    let found = found.filter(|it| is_imported || !it.as_str().starts_with("path"));
    let is_code = |at: &usize| code.around(*at..at + 1)[0].kind() == "identifier";
    found.map(|it| it.start()).filter(is_code).collect()
}
