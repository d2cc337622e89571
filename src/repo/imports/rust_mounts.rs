//! The Rust modules whose files `#[path]` names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use lazy_regex::bytes_regex_is_match;

use super::files::{Files, Index};
use super::model::FileId;
use super::tokens::{Tokens, unquote};
use crate::parse::grammar::{self, Language};
use crate::repo::Unknown;
use crate::source::path;
use crate::tree::{ReadError, limits};

const PARSE_TIME: std::time::Duration = std::time::Duration::from_secs(15);
const MAX_NESTING: usize = 64;

pub(super) struct Mount {
    /// The inline modules around it, then its own name.
    pub(super) module: Vec<String>,
    pub(super) file: FileId,
    /// It comes from `cfg_attr`, so other builds may use the standard layout.
    pub(super) is_conditional: bool,
}

/// The mounts that `file` declares.
pub(super) fn declared(files: &Files<'_>, file: FileId) -> Arc<Index<Vec<Mount>>> {
    files.shared(files.path(file), |files| read(files, file).unwrap_or_default())
}

/// For each mounted file: the file that declares it, and how many inline modules stand between.
pub(super) type Parents = HashMap<FileId, (FileId, usize)>;

/// Any file of a package may mount any other, so all are searched.
pub(super) fn parents(files: &Files<'_>, package: &str) -> Arc<Index<Parents>> {
    files.shared(package, |files| {
        let below = files.repo.tree.below(package).iter().map(|entry| entry.path.as_str());
        let manifests = below.clone().filter(|file| path::file_name(file) == "Cargo.toml");
        let inner: HashSet<_> = manifests.map(path::parent).filter(|at| *at != package).collect();
        let own = below.filter(|file| {
            file.ends_with(".rs") && !path::ancestors(file).any(|folder| inner.contains(folder))
        });
        let mut parents = Parents::new();
        for parent in own.filter_map(|file| files.find("", file)) {
            for mount in declared(files, parent).iter() {
                parents.entry(mount.file).or_insert((parent, mount.module.len() - 1));
            }
        }
        parents
    })
}

fn read(files: &Files<'_>, file: FileId) -> Option<Vec<Mount>> {
    let entry = &files.repo.tree.entries()[file];
    let bytes = match files.repo.tree.read(entry, limits::CHECKED_FILE) {
        // The scan names such a file if a rule reads it.
        Err(ReadError::Binary | ReadError::NotAFile) => return None,
        read => files.known(read.map_err(|error| Unknown::unread(&entry.path, &error)))?,
    };
    if !bytes_regex_is_match!(r#"(?-u)#\[\s*(?:cfg_attr[^\]]{0,400}?,\s*)?path\s*="#, &bytes) {
        return None;
    }
    let source = files.known(files.repo.text(&entry.path, limits::CHECKED_FILE))??;
    let ast = grammar::parse(Language::Rust, source.text(), Instant::now() + PARSE_TIME);
    let cause = "its `#[path]` modules were not followed: it is too large to parse. Split it.";
    let ast = files.known(ast.ok_or_else(|| Unknown::at(&entry.path, cause)))?;
    Some(mounts(files, &entry.path, &Tokens::of(grammar::root_node(&ast), source.text())))
}

struct Inline<'a> {
    name: &'a str,
    /// The number of braces that are open outside it.
    depth: usize,
    folder: String,
    is_moved: bool,
}

fn mounts(files: &Files<'_>, from: &str, tokens: &Tokens<'_>) -> Vec<Mount> {
    let beside = path::parent(from);
    let own = match path::file_name(from) {
        "mod.rs" | "lib.rs" | "main.rs" => beside,
        _ => from.trim_end_matches(".rs"),
    };
    let (mut mounts, mut written) = (Vec::new(), Vec::new());
    let (mut around, mut depth) = (Vec::<Inline<'_>>::new(), 0_usize);
    for index in 0..tokens.nodes.len() {
        let (name, inner) = (tokens.text(index + 1), around.last());
        let base = inner.map_or(beside, |inner| &inner.folder);
        let is_moved = inner.is_some_and(|inner| inner.is_moved);
        match (tokens.text(index), tokens.text(index + 2)) {
            ("path", value) if name == "=" && matches!(tokens.before(index), "[" | ",") => {
                written.extend(unquote(value).map(|value| (value, tokens.before(index) == ",")));
            }
            ("mod", ";") => {
                let name = name.trim_start_matches("r#");
                let usual = [format!("{name}.rs"), format!("{name}/mod.rs")];
                let usual = usual.iter().filter(|_| is_moved && written.is_empty());
                let places = usual.map(|file| (file.as_str(), false)).chain(written.clone());
                mounts.extend(places.filter_map(|(file, is_conditional)| {
                    let module = around.iter().map(|inline| inline.name).chain([name]);
                    let module = module.map(str::to_owned).collect();
                    Some(Mount { module, file: files.find(base, file)?, is_conditional })
                }));
            }
            ("mod", "{") if around.len() < MAX_NESTING => {
                let folder = match written.first() {
                    Some((folder, _)) => path::join(base, folder),
                    None => path::join(inner.map_or(own, |inner| &inner.folder), name),
                };
                let (folder, is_moved) =
                    (folder.unwrap_or_default(), is_moved || !written.is_empty());
                around.push(Inline { name, depth, folder, is_moved });
            }
            ("{", _) => {
                depth += 1;
                written.clear();
            }
            ("}", _) => {
                depth = depth.saturating_sub(1);
                around.pop_if(|inline| inline.depth >= depth);
            }
            (";", _) => written.clear(),
            _ => {}
        }
    }
    mounts
}
