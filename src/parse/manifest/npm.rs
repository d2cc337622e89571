//! package.json, and the workspaces and catalogs of npm, pnpm, Yarn, Bun and Lerna.

use super::commands::Runner;
use super::dependency::{Dependency, Ecosystem, Purpose, Supply, is_full_version};
use super::format::{ManifestFormat, Names, Subject, Syntax};
use super::model::Manifest;
use crate::parse::data::{DataFormat, Member, Node};

pub(super) const PACKAGE_JSON: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["package.json"]),
    subject: Subject::Package(Ecosystem::Npm),
    runner: Some(Runner::Node),
    syntax: Syntax::Data(DataFormat::Json, read_package),
};

pub(super) const PNPM_OR_YARN: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["pnpm-workspace.yaml", ".yarnrc.yml"]),
    subject: Subject::Workspace(Ecosystem::Npm),
    runner: None,
    syntax: Syntax::Data(DataFormat::Yaml, read_workspace),
};

pub(super) const LERNA: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["lerna.json"]),
    syntax: Syntax::Data(DataFormat::Json, read_workspace),
    ..PNPM_OR_YARN
};

const TABLES: [(&str, Purpose); 4] = [
    ("dependencies", Purpose::Runtime),
    ("devDependencies", Purpose::Dev),
    ("optionalDependencies", Purpose::Optional),
    ("peerDependencies", Purpose::Peer),
];

fn read_package(document: &Node) -> Manifest {
    let workspaces = document.get("workspaces");
    let members = workspaces.map(|list| list.get("packages").unwrap_or(list));
    let manager = document.text_at(&["packageManager"]).and_then(|pin| pin.split_once('@'));
    let mut manifest = Manifest {
        name: document.text_at(&["name"]).map(str::to_owned),
        members: members.iter().flat_map(|list| list.texts_at(&[])).map(str::to_owned).collect(),
        package_manager: manager.map(|(name, _)| name.to_owned()),
        ..Manifest::default()
    };
    for holder in workspaces.into_iter().chain([document]) {
        read_catalogs(holder, &mut manifest);
    }
    for program in document.members_at(&["bin"]) {
        manifest.commands.declare(&program.key);
    }
    for script in document.members_at(&["scripts"]) {
        manifest.commands.add_script(&script.key, script.node.as_str());
    }
    for (table, purpose) in TABLES {
        // npm ignores the key `//`, which is therefore used for comments.
        let members = document.members_at(&[table]).iter();
        for member in members.filter(|member| !member.key.starts_with("//")) {
            match member.node.as_str() {
                Some(specifier) => {
                    manifest.dependencies.push(dependency(member, specifier, purpose))
                }
                None => manifest.unread.push(member.key_span.clone()),
            }
        }
    }
    // `{"type": "module"}` marks a folder, and is no package.
    manifest.is_complete = document.get("name").is_some() || !manifest.dependencies.is_empty();
    manifest
}

fn read_workspace(document: &Node) -> Manifest {
    let members = document.texts_at(&["packages"]).map(str::to_owned).collect();
    let mut manifest = Manifest { members, ..Manifest::default() };
    read_catalogs(document, &mut manifest);
    manifest
}

/// A later entry overrides an earlier one.
fn read_catalogs(holder: &Node, manifest: &mut Manifest) {
    let named = holder.members_at(&["catalogs"]).iter();
    let named = named.map(|catalog| (catalog_name(&catalog.key), catalog.node.members()));
    for (catalog, entries) in named.chain([("", holder.members_at(&["catalog"]))]) {
        for entry in entries {
            let written = entry.node.as_str().map(str::to_owned);
            let specifier = written.unwrap_or_else(|| entry.node.to_json().to_string());
            manifest.offer(catalog, dependency(entry, &specifier, Purpose::Workspace));
        }
    }
}

fn catalog_name(written: &str) -> &str {
    if written == "default" { "" } else { written }
}

fn dependency(member: &Member, specifier: &str, purpose: Purpose) -> Dependency {
    let (name, supply) = resolve(&member.key, specifier);
    let catalog = specifier.strip_prefix("catalog:").map(|name| catalog_name(name.trim()));
    Dependency {
        key: member.key.clone(),
        inherits: catalog.map(str::to_owned),
        ..Dependency::new(name, member.key_span.clone(), purpose, supply)
    }
}

/// The package behind `key`, which may be an alias.
fn resolve<'a>(key: &'a str, specifier: &'a str) -> (&'a str, Supply) {
    let specifier = specifier.trim();
    if let Some(target) = specifier.strip_prefix("npm:").or(specifier.strip_prefix("jsr:")) {
        let (name, range) = match target.char_indices().skip(1).find(|&(_, c)| c == '@') {
            Some((at, _)) => (&target[..at], &target[at + 1..]),
            // Yarn also writes a bare range so.
            None if is_range(target) => (key, target),
            None => (target, ""),
        };
        return (name, Supply { is_alias: true, ..registry(range) });
    }
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| specifier.starts_with(prefix));
    let (address, revision) = specifier.split_once('#').unwrap_or((specifier, ""));
    let is_git = starts(&["git+", "git:", "git@", "github:", "gitlab:", "bitbucket:", "gist:"])
        || address.ends_with(".git")
        || (address.contains('/') && !address.contains(':'));
    let supply = if let Some(("file" | "link" | "portal", folder)) = specifier.split_once(':') {
        Supply { folder: Some(folder.to_owned()), ..Supply::local() }
    } else if starts(&["workspace:", ".", "/", "~/"]) {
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
