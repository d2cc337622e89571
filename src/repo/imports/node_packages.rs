//! The npm packages whose source is in the tree, and the entry points that they declare.

use std::collections::HashMap;

use super::files::{FileId, Files, at, strings};
use crate::parse::data::{Member, Node};
use crate::source::{Globs, path};

const DEPENDENCY_TABLES: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/// For each workspace's folder, its members' manifests by package name.
pub(super) struct Workspaces(HashMap<String, HashMap<String, FileId>>);

pub(super) struct Package {
    pub(super) manifest: FileId,
    pub(super) folder: String,
}

impl Workspaces {
    pub(super) fn of(files: &Files<'_>) -> Self {
        let manifests = files.named(&["package.json"]);
        let mut workspaces: HashMap<_, HashMap<_, _>> = HashMap::new();
        for file in files.named(&["package.json", "pnpm-workspace.yaml", "lerna.json"]) {
            let root = path::parent(files.path(file));
            let below = || {
                manifests.iter().copied().filter(|&manifest| {
                    manifest != file && path::is_within(files.path(manifest), root)
                })
            };
            let Some(globs) = below().next().and_then(|_| member_globs(files, file)) else {
                continue;
            };
            let members = below()
                .filter(|&manifest| {
                    globs.is_match(files.path(manifest)[root.len()..].trim_start_matches('/'))
                })
                .filter_map(|manifest| Some((name_of(files, manifest)?, manifest)));
            workspaces.entry(root.to_owned()).or_default().extend(members);
        }
        Self(workspaces)
    }

    /// The package of the tree that `specifier` names in the file `from`, and the path within it.
    pub(super) fn find<'s>(
        &self,
        files: &Files<'_>,
        from: &str,
        specifier: &'s str,
    ) -> Option<(Package, &'s str)> {
        let slashes = usize::from(specifier.starts_with('@'));
        let end =
            specifier.match_indices('/').nth(slashes).map_or(specifier.len(), |found| found.0);
        let (name, subpath) = specifier.split_at(end);
        let found =
            |manifest| Some((Package::new(files, manifest), subpath.trim_start_matches('/')));
        for folder in path::ancestors(from) {
            let own = files.find(folder, "package.json");
            if let Some((own, document)) = own.and_then(|own| Some((own, files.document(own)?))) {
                let version = DEPENDENCY_TABLES
                    .iter()
                    .find_map(|table| at(&document, &[table, name])?.as_str());
                match version.and_then(|version| version.split_once(':')) {
                    Some(("file" | "link" | "portal", location)) => {
                        return found(files.find(folder, &format!("{location}/package.json"))?);
                    }
                    Some(("npm", _)) => return None,
                    _ if version.is_none()
                        && document.get("name").and_then(Node::as_str) == Some(name) =>
                    {
                        return found(own);
                    }
                    _ => {}
                }
            }
            if let Some(&member) = self.0.get(folder).and_then(|members| members.get(name)) {
                return found(member);
            }
        }
        None
    }
}

fn name_of(files: &Files<'_>, manifest: FileId) -> Option<String> {
    Some(files.document(manifest)?.get("name")?.as_str()?.to_owned())
}

/// Globs for the manifests of the workspace that `file` declares.
fn member_globs(files: &Files<'_>, file: FileId) -> Option<Globs> {
    let document = files.document(file)?;
    let list = match path::file_name(files.path(file)) {
        "package.json" => {
            document.get("workspaces").map(|list| list.get("packages").unwrap_or(list))
        }
        _ => document.get("packages"),
    };
    let glob = |written: &str| {
        let (sign, folder) = written.strip_prefix('!').map_or(("", written), |rest| ("!", rest));
        Some(format!("{sign}/{}", path::join(folder, "package.json")?))
    };
    Globs::new(strings(Some(list?)).into_iter().filter_map(glob)).ok()
}

impl Package {
    pub(super) fn new(files: &Files<'_>, manifest: FileId) -> Self {
        Self { manifest, folder: path::parent(files.path(manifest)).to_owned() }
    }

    /// The places that the manifest gives for `subpath`, under any condition, in the order written.
    pub(super) fn entries(&self, files: &Files<'_>, subpath: &str) -> Vec<String> {
        let Some(manifest) = files.document(self.manifest) else { return Vec::new() };
        let key = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
        let has_subpaths =
            |exports: &Node| exports.members().iter().any(|member| member.key.starts_with('.'));
        let mut targets = match manifest.get("exports") {
            Some(exports) if has_subpaths(exports) => mapped(exports, &key),
            Some(exports) if subpath.is_empty() => conditions(exports, ""),
            _ => Vec::new(),
        };
        if subpath.is_empty() {
            let fields = ["source", "main", "module", "types", "typings"].into_iter();
            targets
                .extend(fields.filter_map(|field| Some(manifest.get(field)?.as_str()?.to_owned())));
        }
        targets.iter().filter_map(|target| path::join(&self.folder, target)).collect()
    }
}

/// What a table such as `exports` or `imports` gives for `name`.
pub(super) fn mapped(table: &Node, name: &str) -> Vec<String> {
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
pub(super) fn best_key<'t, 'n>(table: &'t Node, name: &'n str) -> Option<(&'t Member, &'n str)> {
    let rank = |member: &'t Member| match member.key.split_once('*') {
        Some((start, end)) => {
            Some(((start.len(), end.len()), member, name.strip_prefix(start)?.strip_suffix(end)?))
        }
        None => (member.key == name).then_some(((usize::MAX, 0), member, "")),
    };
    let best = table.members().iter().filter_map(rank).max_by_key(|ranked| ranked.0)?;
    Some((best.1, best.2))
}
