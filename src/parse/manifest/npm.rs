//! package.json, and the catalogs of pnpm, Yarn and Bun.

use super::{Dependency, Manifest, Purpose, Supply, at, is_full_version};
use crate::parse::data::Node;

pub(super) const CATALOG_FILES: [&str; 3] = ["pnpm-workspace.yaml", ".yarnrc.yml", "package.json"];
const TABLES: [(&str, Purpose); 4] = [
    ("dependencies", Purpose::Runtime),
    ("devDependencies", Purpose::Dev),
    ("optionalDependencies", Purpose::Optional),
    ("peerDependencies", Purpose::Peer),
];

pub(super) fn read(document: &Node) -> Manifest {
    let mut manifest = Manifest::default();
    for (table, purpose) in TABLES {
        for member in document.get(table).map(Node::members).unwrap_or_default() {
            // npm ignores the key `//`, which is therefore used for comments.
            if member.key.starts_with("//") {
                continue;
            }
            let Some(specifier) = member.node.as_str() else {
                manifest.unread.push(member.key_span.clone());
                continue;
            };
            let (name, supply) = resolve(&member.key, specifier);
            manifest.dependencies.push(Dependency {
                key: member.key.clone(),
                inherits: specifier.strip_prefix("catalog:").map(|name| name.trim().to_owned()),
                ..Dependency::new(name, member.key_span.clone(), purpose, supply)
            });
        }
    }
    // `{"type": "module"}` marks a folder, and is no package.
    manifest.is_complete = document.get("name").is_some() || !manifest.dependencies.is_empty();
    manifest
}

pub(super) fn inherit(name: &str, catalog: &str, workspace: &Node) -> Option<(String, Supply)> {
    let catalog = if catalog.is_empty() { "default" } else { catalog };
    let entry = [workspace].into_iter().chain(workspace.get("workspaces")).find_map(|holder| {
        let unnamed = at(holder, &["catalog", name]).filter(|_| catalog == "default");
        unnamed.or_else(|| at(holder, &["catalogs", catalog, name]))
    })?;
    let specifier = entry.as_str().map_or_else(|| entry.to_json().to_string(), str::to_owned);
    let (name, supply) = resolve(name, &specifier);
    Some((name.to_owned(), supply))
}

/// The package behind `key`, which may be an alias.
fn resolve<'a>(key: &'a str, specifier: &'a str) -> (&'a str, Supply) {
    let specifier = specifier.trim();
    if let Some(target) = specifier.strip_prefix("npm:").or(specifier.strip_prefix("jsr:")) {
        return match target.char_indices().skip(1).find(|&(_, c)| c == '@') {
            Some((at, _)) => (&target[..at], registry(&target[at + 1..])),
            // Yarn also writes a bare range so.
            None if is_range(target) => (key, registry(target)),
            None => (target, registry("")),
        };
    }
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| specifier.starts_with(prefix));
    let (address, revision) = specifier.split_once('#').unwrap_or((specifier, ""));
    let is_git = starts(&["git+", "git:", "git@", "github:", "gitlab:", "bitbucket:", "gist:"])
        || address.ends_with(".git")
        || (address.contains('/') && !address.contains(':'));
    let supply = if starts(&["workspace:", "file:", "link:", "portal:", ".", "/", "~/"]) {
        Supply::local()
    } else if is_git {
        Supply::git(revision)
    } else if starts(&["http://", "https://"]) {
        Supply::url()
    } else {
        registry(specifier)
    };
    (key, Supply { version: specifier.to_owned(), ..supply })
}

fn is_range(text: &str) -> bool {
    text.starts_with(['^', '~', '<', '>', '=', '*'])
        || text.split('.').next().is_some_and(|major| major.parse::<u64>().is_ok())
}

fn registry(range: &str) -> Supply {
    Supply::registry(range, is_full_version(range.trim_start_matches(['=', 'v', ' '])))
}
