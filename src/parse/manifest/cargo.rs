//! Cargo.toml.

use super::commands::Runner;
use super::dependency::{Dependency, Ecosystem, Purpose, Supply, is_full_version};
use super::format::{ManifestFormat, Names, Subject, Syntax};
use super::model::Manifest;
use crate::parse::data::{DataFormat, Member, Node};

pub(super) const CARGO_TOML: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["Cargo.toml"]),
    subject: Subject::Package(Ecosystem::Cargo),
    runner: Some(Runner::Cargo),
    syntax: Syntax::Data(DataFormat::Toml, read),
};

const TABLES: [(&str, Purpose); 5] = [
    ("dependencies", Purpose::Runtime),
    ("dev-dependencies", Purpose::Dev),
    ("dev_dependencies", Purpose::Dev),
    ("build-dependencies", Purpose::Build),
    ("build_dependencies", Purpose::Build),
];

fn read(document: &Node) -> Manifest {
    let text = |keys: &[&str]| document.text_at(keys).map(str::to_owned);
    let paths = |kinds: &[&str]| -> Vec<String> {
        let targets = kinds.iter().flat_map(|kind| document.items_at(&[kind]));
        targets.filter_map(|target| target.text_at(&["path"])).map(str::to_owned).collect()
    };
    let mut manifest = Manifest {
        name: text(&["package", "name"]),
        members: members(document),
        workspace_folder: text(&["package", "workspace"]).filter(|folder| !folder.is_empty()),
        library_name: text(&["lib", "name"]),
        library_path: text(&["lib", "path"]),
        entry_points: paths(&["bin", "test", "example", "bench"]),
        test_paths: paths(&["test", "bench"]),
        is_complete: document.get("package").is_some(),
        ..Manifest::default()
    };
    manifest.entry_points.extend(text(&["package", "build"]));
    for patch in document.members_at(&["patch"]).iter().flat_map(|source| source.node.members()) {
        let name = patch.node.text_at(&["package"]).unwrap_or(&patch.key);
        let folder = patch.node.text_at(&["path"]);
        manifest.redirects.extend(folder.map(|folder| (name.to_owned(), folder.to_owned())));
    }
    manifest.name.iter().for_each(|name| manifest.commands.declare(name));
    let targets = document.members_at(&["target"]).iter().map(|target| &target.node);
    for owner in [document].into_iter().chain(targets) {
        for (table, purpose) in TABLES {
            let entries = owner.members_at(&[table]).iter();
            manifest.dependencies.extend(entries.map(|entry| dependency(entry, purpose)));
        }
    }
    for entry in document.members_at(&["workspace", "dependencies"]) {
        let offered = dependency(entry, Purpose::Workspace);
        manifest.dependencies.push(offered.clone());
        manifest.offer("", offered);
    }
    manifest
}

/// `exclude` takes out whole folders, but not a member that is listed by name.
fn members(document: &Node) -> Vec<String> {
    let listed = document.texts_at(&["workspace", "members"]).map(str::to_owned);
    let (globs, named): (Vec<_>, Vec<_>) = listed.partition(|glob| glob.contains(['*', '?', '[']));
    let excluded =
        document.texts_at(&["workspace", "exclude"]).map(|folder| format!("!{folder}/**"));
    globs.into_iter().chain(excluded).chain(named).collect()
}

fn dependency(member: &Member, purpose: Purpose) -> Dependency {
    let entry = &member.node;
    let version = entry.as_str().or(entry.text_at(&["version"])).unwrap_or_default().trim();
    // A bare `1.2.3` means `^1.2.3`.
    let is_pinned = version.strip_prefix('=').is_some_and(|exact| is_full_version(exact.trim()));
    let supply = Supply::of_table(entry).unwrap_or_else(|| Supply::registry(version, is_pinned));
    let package = entry.text_at(&["package"]);
    let supply = Supply { version: version.to_owned(), is_alias: package.is_some(), ..supply };
    Dependency {
        key: member.key.clone(),
        inherits: entry.is_true("workspace").then(String::new),
        ..Dependency::new(package.unwrap_or(&member.key), member.key_span.clone(), purpose, supply)
    }
}
