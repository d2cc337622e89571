//! The files that a package.json gives for a name, under any condition, in the order written.

use super::model::Manifest;
use crate::parse::data::{Member, Node};

const ENTRY_FIELDS: [&str; 7] =
    ["source", "main", "module", "browser", "react-native", "types", "typings"];

/// What others get by importing `subpath` of the package, which is empty for the package itself.
pub(crate) fn exported(manifest: &Manifest, subpath: &str) -> Vec<String> {
    let Some(document) = &manifest.document else { return Vec::new() };
    let key = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
    let has_subpaths =
        |exports: &Node| exports.members().iter().any(|member| member.key.starts_with('.'));
    match document.get("exports") {
        Some(exports) if has_subpaths(exports) => mapped(exports, &key),
        Some(exports) if subpath.is_empty() => conditions(exports, ""),
        _ => Vec::new(),
    }
}

/// The same by the keys that are older than `exports`.
pub(crate) fn entries(manifest: &Manifest, subpath: &str) -> Vec<String> {
    let Some(document) = &manifest.document else { return Vec::new() };
    if subpath.is_empty() {
        let fields = ENTRY_FIELDS.iter().filter_map(|field| document.text_at(&[field]));
        return fields.map(str::to_owned).collect();
    }
    let versions = document.members_at(&["typesVersions"]).iter();
    let typed = versions.flat_map(|version| mapped(&version.node, subpath));
    std::iter::once(subpath.to_owned()).chain(typed).collect()
}

/// What the package's own code gets by importing `#name`.
pub(crate) fn imported(manifest: &Manifest, name: &str) -> Vec<String> {
    let table = manifest.document.as_ref().and_then(|document| document.get("imports"));
    table.map(|table| mapped(table, name)).unwrap_or_default()
}

/// What a table such as `exports` or `imports` gives for `name`.
fn mapped(table: &Node, name: &str) -> Vec<String> {
    best_key(table, name).map(|(member, star)| conditions(&member.node, star)).unwrap_or_default()
}

fn conditions(target: &Node, star: &str) -> Vec<String> {
    let mut nested: Vec<_> = target.members().iter().collect();
    // A declaration file only describes the code, so it is the last choice.
    nested.sort_by_key(|member| member.key == "types");
    let nested = nested.into_iter().map(|member| &member.node).chain(target.items());
    let own = target.as_str().map(|text| text.replace('*', star));
    own.into_iter().chain(nested.flat_map(|node| conditions(node, star))).collect()
}

/// The key that equals `name`, else the pattern with the longest start, and what its `*` stands for.
pub(crate) fn best_key<'t, 'n>(table: &'t Node, name: &'n str) -> Option<(&'t Member, &'n str)> {
    let rank = |member: &'t Member| match member.key.split_once('*') {
        Some((start, end)) => {
            Some(((start.len(), end.len()), member, name.strip_prefix(start)?.strip_suffix(end)?))
        }
        None => (member.key == name).then_some(((usize::MAX, 0), member, "")),
    };
    let best = table.members().iter().filter_map(rank).max_by_key(|ranked| ranked.0)?;
    Some((best.1, best.2))
}
