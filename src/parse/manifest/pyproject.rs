//! pyproject.toml: the standard tables, and those of Poetry, uv and PDM.

use super::commands::Runner;
use super::dependency::{Dependency, Ecosystem, Purpose, Supply};
use super::format::{ManifestFormat, Names, Subject, Syntax};
use super::model::Manifest;
use super::{pep508, requirements};
use crate::parse::data::{DataFormat, Member, Node};
use crate::source::path;

pub(super) const PYPROJECT: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["pyproject.toml"]),
    subject: Subject::Package(Ecosystem::Python),
    runner: Some(Runner::Python),
    syntax: Syntax::Data(DataFormat::Toml, read),
};

const SCRIPT_TABLES: &[&[&str]] = &[
    &["project", "scripts"],
    &["project", "gui-scripts"],
    &["tool", "poetry", "scripts"],
    &["tool", "pdm", "scripts"],
];
const SOURCE_ROOTS: &[&[&str]] = &[
    &["tool", "setuptools", "package-dir", ""],
    &["tool", "setuptools", "packages", "find", "where"],
    &["tool", "hatch", "build", "targets", "wheel", "sources"],
    &["tool", "maturin", "python-source"],
    &["tool", "pdm", "build", "package-dir"],
    &["tool", "uv", "build-backend", "module-root"],
    &["tool", "pytest", "ini_options", "pythonpath"],
    &["tool", "pytest", "pythonpath"],
    &["tool", "hatch", "build", "sources"],
    &["tool", "mypy", "mypy_path"],
    &["tool", "pyright", "extraPaths"],
    &["tool", "basedpyright", "extraPaths"],
    &["tool", "ty", "environment", "root"],
    &["tool", "ty", "environment", "extra-paths"],
];
/// Lists of packages' own folders, each of which is imported by its last name.
const PACKAGE_FOLDERS: &[&[&str]] = &[
    &["tool", "hatch", "build", "targets", "wheel", "packages"],
    &["tool", "hatch", "build", "packages"],
    &["tool", "scikit-build", "wheel", "packages"],
];
const TEST_PATHS: &[&[&str]] =
    &[&["tool", "pytest", "ini_options", "testpaths"], &["tool", "pytest", "testpaths"]];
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

fn read(document: &Node) -> Manifest {
    let name = document.text_at(&["project", "name"]);
    let name = name.or_else(|| document.text_at(&["tool", "poetry", "name"]));
    let texts =
        |settings: &'static [&[&str]]| settings.iter().flat_map(|keys| document.texts_at(keys));
    let poetry = document.items_at(&["tool", "poetry", "packages"]).iter();
    let poetry = poetry.filter_map(|package| package.text_at(&["from"]));
    let workspace = |key| document.texts_at(&["tool", "uv", "workspace", key]);
    let excluded = workspace("exclude").map(|glob| format!("!{glob}"));
    let mut manifest = Manifest {
        name: name.map(str::to_owned),
        members: workspace("members").map(str::to_owned).chain(excluded).collect(),
        source_roots: texts(SOURCE_ROOTS).chain(poetry).map(str::to_owned).collect(),
        test_paths: texts(TEST_PATHS).map(str::to_owned).collect(),
        ..Manifest::default()
    };
    let named = document.members_at(&["tool", "setuptools", "package-dir"]).iter();
    let named = named.filter_map(|entry| Some((entry.key.as_str(), entry.node.as_str()?)));
    let listed = texts(PACKAGE_FOLDERS)
        .map(|folder| (path::file_name(folder.trim_end_matches('/')), folder));
    for (name, folder) in named.chain(listed).filter(|(name, _)| !matches!(*name, "" | ".")) {
        manifest.redirects.push((name.to_owned(), folder.to_owned()));
    }
    for script in SCRIPT_TABLES.iter().flat_map(|keys| document.members_at(keys)) {
        manifest.commands.declare(&script.key);
    }
    read_dependencies(document, &mut manifest);
    manifest
}

fn read_dependencies(document: &Node, manifest: &mut Manifest) {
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
    let dynamic = document.items_at(&["project", "dynamic"]);
    let is_dynamic = dynamic.iter().any(|key| key.as_str() == Some("dependencies"));
    manifest.is_complete = document.at(&["tool", "poetry", "dependencies"]).is_some()
        || (document.get("project").is_some() && !is_dynamic);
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
    let sources = document.at(&["tool", "uv", "sources"])?.members();
    let normal = |name: &str| Ecosystem::Python.normalise(name);
    let source = &sources.iter().find(|source| normal(&source.key) == normal(name))?.node;
    let source = source.items().first().unwrap_or(source);
    let supply = source.is_true("workspace").then(Supply::local).or(Supply::of_table(source))?;
    Some(Supply { version: declared.version.clone(), ..supply })
}

/// One entry, or one for each of several constraints.
fn poetry(member: &Member, purpose: Purpose) -> Vec<Dependency> {
    let read = |entry: &Node| {
        let version = entry.as_str().or(entry.text_at(&["version"])).unwrap_or_default().trim();
        // To Poetry, a bare version is exact.
        let is_bare = version.starts_with(|c: char| c.is_ascii_digit())
            && !version.contains(['*', ',', '|', ' ']);
        let is_pinned = is_bare || (pep508::is_exact(version) && !version.contains('|'));
        let supply =
            Supply::of_table(entry).unwrap_or_else(|| Supply::registry(version, is_pinned));
        let purpose = if entry.is_true("optional") { Purpose::Optional } else { purpose };
        Dependency::new(&member.key, member.key_span.clone(), purpose, supply)
    };
    match member.node.items() {
        [] => vec![read(&member.node)],
        entries => entries.iter().map(read).collect(),
    }
}
