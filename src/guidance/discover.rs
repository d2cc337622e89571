//! Finds the documents: by name, then the files of skills, then what those point to.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::plugins::Plugins;
use super::renamed::Renamed;
use super::skipped::Skipped;
use super::{Document, Kind, Role, classify};
use crate::parse::markdown;
use crate::repo::role::{FileRole, RoleKind};
use crate::repo::{Answer, Repo};
use crate::source::{Globs, RelPath, path};
use crate::tree::{Entry, Tree};

/// The folders of a skill that the specification names.
const BUNDLE_FOLDERS: &[&str] = &["assets", "references", "scripts"];
/// A SKILL.md in one of these, inside another skill, is an example of that skill.
const EXAMPLE_FOLDERS: &[&str] = &["assets", "examples", "references", "template", "templates"];

struct Candidate<'a> {
    entry: &'a Entry,
    roles: Vec<Role>,
    owner: Option<RelPath>,
}

impl Candidate<'_> {
    fn is_configured(&self) -> bool {
        self.roles.iter().any(|role| role.kind == Kind::Configured)
    }
}

type Candidates<'a> = BTreeMap<RelPath, Candidate<'a>>;

pub(super) fn documents(
    repo: &Repo<'_>,
    configured: &Globs,
    max_size: u64,
) -> (Vec<Document>, Skipped) {
    let tree = repo.tree;
    let read = |candidates: Candidates<'_>| -> Vec<Document> {
        let read_one = |(_, Candidate { entry, roles, owner })| {
            Document::read(tree, entry, roles, owner, max_size)
        };
        candidates.into_par_iter().map(read_one).collect()
    };
    let mut candidates = by_name(tree, configured, max_size);
    let mut skipped = Skipped::default();
    candidates.retain(|file, candidate| {
        // The config overrules a guess.
        let is_configured = candidate.is_configured();
        let holds = |foreign: &FileRole| !(is_configured && foreign.is_guess());
        candidate.roles.retain(|role| {
            !skipped.takes(file, foreign_role(repo, role).map(|foreign| foreign.filter(holds)))
        });
        !candidate.roles.is_empty()
    });
    add_bundles(repo, &mut candidates, &mut skipped);
    let mut documents = read(candidates);
    drop_other_regressions(&mut documents);

    let mut followed = 0;
    while followed < documents.len() {
        let imported = pointed_to(tree, &documents, followed, Kind::Imported);
        followed = documents.len();
        documents.extend(read(imported));
    }
    // One step only: a second would take in most of a repository's documentation.
    let mut linked = pointed_to(tree, &documents, 0, Kind::Linked);
    linked.retain(|file, _| !skipped.takes(file, repo.role(file).map(if_fixture_or_vendored)));
    documents.extend(read(linked));
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    documents.iter().for_each(|document| skipped.forget(&document.path));
    (documents, skipped)
}

fn if_fixture_or_vendored(role: FileRole) -> Option<FileRole> {
    role.is_fixture_or_vendored().then_some(role)
}

/// The role of the folder that holds this guidance, if that makes it none of the repository's own.
fn foreign_role(repo: &Repo<'_>, role: &Role) -> Answer<Option<FileRole>> {
    if role.kind == Kind::Configured {
        return Ok(None);
    }
    let setting = repo.folder_role(classify::setting_of(role))?;
    let is_test_data = setting.kind == RoleKind::Test && !classify::may_live_among_tests(role);
    Ok((is_test_data || setting.is_fixture_or_vendored()).then_some(setting))
}

/// The role of a file in a skill's folder, if it lies among that skill's test data or vendored code.
fn foreign_role_in_skill(repo: &Repo<'_>, file: &str, skill: &str) -> Answer<Option<FileRole>> {
    let of_skill = repo.role(skill)?;
    let is_eval = |role: &FileRole| role.kind == RoleKind::Test && markdown::is_markdown(file);
    let role = Some(repo.role(file)?).filter(|role| role.is_fixture_or_vendored() || is_eval(role));
    Ok(role.filter(|role| role.source != of_skill.source))
}

fn by_name<'a>(tree: &'a Tree, configured: &Globs, max_size: u64) -> Candidates<'a> {
    let (plugins, renamed) = (Plugins::of(tree, max_size), Renamed::of(tree, max_size));
    let candidate = |entry: &'a Entry| {
        let mut roles: Vec<_> =
            entry.names().flat_map(|name| classify::roles_of(name, &plugins)).collect();
        for role in entry.names().flat_map(|name| renamed.roles_of(name)) {
            roles.retain(|other| other.kind != Kind::Stray || other.path != role.path);
            if !roles.contains(&role) {
                roles.push(role);
            }
        }
        if entry.names().any(|name| configured.is_match(name)) {
            let path = entry.path.clone();
            roles.push(Role { kind: Kind::Configured, tool: None, path, base: String::new() });
        }
        if !entry.is_file() {
            roles.extend(classify::folder_role_of(&entry.path));
            roles.truncate(1);
            roles.iter_mut().for_each(|role| role.kind = Kind::NotAFile);
        }
        (!roles.is_empty()).then(|| (entry.path.clone(), Candidate { entry, roles, owner: None }))
    };
    tree.entries().par_iter().filter_map(candidate).collect()
}

/// Gives each file in a skill's folder to the nearest skill.
fn add_bundles<'a>(repo: &Repo<'a>, candidates: &mut Candidates<'a>, skipped: &mut Skipped) {
    let skill_role = |candidate: &Candidate<'_>| {
        candidate.roles.iter().find(|role| role.kind == Kind::Skill).cloned()
    };
    let mut skills: Vec<_> = candidates
        .iter()
        .filter(|(path, _)| path::file_name(path) == "SKILL.md")
        .filter_map(|(path, candidate)| Some((path.clone(), skill_role(candidate)?)))
        .collect();
    // Outer skills first, so that inner ones take their files back.
    skills.sort_by_key(|(path, _)| path.len());
    for (skill, role) in skills {
        if candidates.get(&skill).and_then(skill_role).is_none() {
            continue;
        }
        let folder = path::parent(&skill);
        let is_project = folder.is_empty();
        for entry in repo.tree.below(folder).iter().filter(|entry| entry.path != skill) {
            let inside = path::parent(entry.path[folder.len()..].trim_start_matches('/'));
            let is_in = |folders: &[&str]| folders.iter().any(|name| path::is_within(inside, name));
            let is_example = inside.split('/').any(|part| EXAMPLE_FOLDERS.contains(&part));
            let has_own_role = candidates.get(&entry.path).is_some_and(|other| {
                other.roles.iter().any(|role| match role.kind {
                    Kind::Stray | Kind::SkillFile => false,
                    // Some skills ship their whole text as an AGENTS.md, for tools without skills.
                    Kind::Instructions => !folder.contains("skills/"),
                    _ => true,
                })
            });
            if !entry.is_file()
                || (is_project && !is_in(BUNDLE_FOLDERS))
                || (has_own_role && !is_example)
            {
                continue;
            }
            let is_configured = candidates.get(&entry.path).is_some_and(Candidate::is_configured);
            if !is_configured
                && skipped.takes(&entry.path, foreign_role_in_skill(repo, &entry.path, &skill))
            {
                // No check would have read the others.
                if !markdown::is_markdown(&entry.path) {
                    skipped.forget(&entry.path);
                }
                candidates.remove(&entry.path);
                continue;
            }
            let roles =
                vec![Role { kind: Kind::SkillFile, path: entry.path.clone(), ..role.clone() }];
            let owner = Some(skill.clone());
            candidates.insert(entry.path.clone(), Candidate { entry, roles, owner });
        }
    }
}

/// A folder named `regressions` holds cases only if some file in it has a case's headings.
fn drop_other_regressions(documents: &mut Vec<Document>) {
    let is_case = |document: &Document| {
        let mut lines = document.text().lines().map(str::trim_end);
        lines.any(|line| matches!(line, "## Prompt fragment" | "## Framework hook"))
    };
    let folders: HashSet<_> = documents
        .iter()
        .filter(|document| document.is(Kind::RegressionCase) && is_case(document))
        .map(|document| path::parent(&document.path).to_owned())
        .collect();
    documents.retain_mut(|document| {
        let is_index = matches!(path::file_name(&document.path), "README.md" | "index.md");
        if is_index || !folders.contains(path::parent(&document.path)) {
            document.roles.retain(|role| role.kind != Kind::RegressionCase);
        }
        !document.roles.is_empty()
    });
}

/// The files, not yet among `documents`, that those from `start` on import or link to.
fn pointed_to<'a>(
    tree: &'a Tree,
    documents: &[Document],
    start: usize,
    kind: Kind,
) -> Candidates<'a> {
    let known: HashSet<_> = documents.iter().map(|document| &document.path).collect();
    let mut found = Candidates::new();
    for document in &documents[start..] {
        let targets: Vec<_> = match kind {
            Kind::Imported => {
                document.imports.iter().filter_map(|import| import.target.as_ref()).collect()
            }
            _ => document.links.iter().collect(),
        };
        let targets = targets.into_iter().filter(|target| !known.contains(target));
        for entry in targets.filter_map(|target| tree.get(target)) {
            let role = Role { kind, path: entry.path.clone(), ..document.role().clone() };
            let owner = Some(document.path.clone());
            let candidate = Candidate { entry, roles: vec![role], owner };
            found.entry(entry.path.clone()).or_insert(candidate);
        }
    }
    found
}
