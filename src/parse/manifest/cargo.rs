//! Cargo.toml.

use super::{Dependency, Manifest, Purpose, Supply, at, is_full_version, is_set, text_at};
use crate::parse::data::{Member, Node};

const TABLES: [(&str, Purpose); 5] = [
    ("dependencies", Purpose::Runtime),
    ("dev-dependencies", Purpose::Dev),
    ("dev_dependencies", Purpose::Dev),
    ("build-dependencies", Purpose::Build),
    ("build_dependencies", Purpose::Build),
];

pub(super) fn read(document: &Node) -> Manifest {
    let targets = document.get("target").map(Node::members).unwrap_or_default();
    let owners = [document].into_iter().chain(targets.iter().map(|target| &target.node));
    let tables = owners
        .flat_map(|owner| TABLES.map(|(key, purpose)| (owner.get(key), purpose)))
        .chain([(at(document, &["workspace", "dependencies"]), Purpose::Workspace)]);
    let dependencies = tables.flat_map(|(table, purpose)| {
        let members = table.map(Node::members).unwrap_or_default();
        members.iter().map(move |member| dependency(member, purpose))
    });
    Manifest {
        dependencies: dependencies.collect(),
        is_complete: document.get("package").is_some(),
        ..Manifest::default()
    }
}

pub(super) fn inherit(key: &str, workspace: &Node) -> Option<(String, Supply)> {
    let (name, supply) = resolve(key, at(workspace, &["workspace", "dependencies", key])?);
    Some((name.to_owned(), supply))
}

fn dependency(member: &Member, purpose: Purpose) -> Dependency {
    let (name, supply) = resolve(&member.key, &member.node);
    Dependency {
        key: member.key.clone(),
        inherits: is_set(&member.node, "workspace").then(String::new),
        ..Dependency::new(name, member.key_span.clone(), purpose, supply)
    }
}

fn resolve<'a>(key: &'a str, entry: &'a Node) -> (&'a str, Supply) {
    let version = entry.as_str().unwrap_or_else(|| text_at(entry, &["version"])).trim();
    // A bare `1.2.3` means `^1.2.3`.
    let is_pinned = version.strip_prefix('=').is_some_and(|exact| is_full_version(exact.trim()));
    let supply = Supply::of_table(entry).unwrap_or_else(|| Supply::registry(version, is_pinned));
    let name = entry.get("package").and_then(Node::as_str).unwrap_or(key);
    (name, Supply { version: version.to_owned(), ..supply })
}
