//! pyproject.toml: the standard tables, and those of Poetry, uv and PDM.

use super::{
    Dependency, Ecosystem, Manifest, Purpose, Supply, at, is_set, pep508, requirements, text_at,
};
use crate::parse::data::{Member, Node};

/// Where lists of requirements are. `*` stands for each key of a table.
const LISTS: &[(&[&str], Purpose)] = &[
    (&["project", "dependencies"], Purpose::Runtime),
    (&["project", "optional-dependencies", "*"], Purpose::Optional),
    (&["dependency-groups", "*"], Purpose::Dev),
    (&["build-system", "requires"], Purpose::Build),
    (&["tool", "uv", "dev-dependencies"], Purpose::Dev),
    (&["tool", "pdm", "dev-dependencies", "*"], Purpose::Dev),
    (&["tool", "hatch", "envs", "*", "dependencies"], Purpose::Dev),
    (&["tool", "hatch", "envs", "*", "extra-dependencies"], Purpose::Dev),
];
const POETRY_TABLES: &[(&[&str], Purpose)] = &[
    (&["tool", "poetry", "dependencies"], Purpose::Runtime),
    (&["tool", "poetry", "dev-dependencies"], Purpose::Dev),
    (&["tool", "poetry", "group", "*", "dependencies"], Purpose::Dev),
];

pub(super) fn read(document: &Node) -> Manifest {
    let mut manifest = Manifest::default();
    for &(keys, purpose) in LISTS {
        // A table among the items includes another group, which is read where it stands.
        for item in all_at(document, keys).into_iter().flat_map(Node::items) {
            let Some(text) = item.as_str() else { continue };
            match requirements::entry(text.trim()) {
                Some((name, supply)) => {
                    let supply = uv_source(document, name, &supply).unwrap_or(supply);
                    let dependency = Dependency::new(name, item.span.clone(), purpose, supply);
                    manifest.dependencies.extend((!name.is_empty()).then_some(dependency));
                }
                None => manifest.unread.push(item.span.clone()),
            }
        }
    }
    for &(keys, purpose) in POETRY_TABLES {
        let members = all_at(document, keys).into_iter().flat_map(Node::members);
        let packages = members.filter(|member| member.key != "python");
        manifest.dependencies.extend(packages.flat_map(|member| poetry(member, purpose)));
    }
    let dynamic = at(document, &["project", "dynamic"]).map(Node::items).unwrap_or_default();
    let is_dynamic = dynamic.iter().any(|key| key.as_str() == Some("dependencies"));
    manifest.is_complete = at(document, &["tool", "poetry", "dependencies"]).is_some()
        || (document.get("project").is_some() && !is_dynamic);
    manifest
}

fn all_at<'a>(document: &'a Node, keys: &[&str]) -> Vec<&'a Node> {
    keys.iter().fold(vec![document], |nodes, key| {
        let members = nodes.into_iter().flat_map(Node::members);
        members
            .filter(|member| *key == "*" || member.key == *key)
            .map(|member| &member.node)
            .collect()
    })
}

fn uv_source(document: &Node, name: &str, declared: &Supply) -> Option<Supply> {
    let sources = at(document, &["tool", "uv", "sources"])?.members();
    let normal = |name: &str| Ecosystem::Python.normalise(name);
    let source = &sources.iter().find(|source| normal(&source.key) == normal(name))?.node;
    let source = source.items().first().unwrap_or(source);
    let supply = is_set(source, "workspace").then(Supply::local).or(Supply::of_table(source))?;
    Some(Supply { version: declared.version.clone(), ..supply })
}

/// One entry, or one for each of several constraints.
fn poetry(member: &Member, purpose: Purpose) -> Vec<Dependency> {
    let read = |entry: &Node| {
        let version = entry.as_str().unwrap_or_else(|| text_at(entry, &["version"])).trim();
        // To Poetry, a bare version is exact.
        let is_bare = version.starts_with(|c: char| c.is_ascii_digit())
            && !version.contains(['*', ',', '|', ' ']);
        let is_pinned = is_bare || (pep508::is_exact(version) && !version.contains('|'));
        let supply =
            Supply::of_table(entry).unwrap_or_else(|| Supply::registry(version, is_pinned));
        let purpose = if is_set(entry, "optional") { Purpose::Optional } else { purpose };
        Dependency::new(&member.key, member.key_span.clone(), purpose, supply)
    };
    match member.node.items() {
        [] => vec![read(&member.node)],
        entries => entries.iter().map(read).collect(),
    }
}
