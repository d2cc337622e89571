//! Converts ast-grep's YAML rules, with their tests, into rule files.

mod comments;
mod convert;
mod globs;
mod languages;
mod loss;
mod objects;
mod project;

use std::path::Path;

pub(crate) use self::loss::Loss;
use self::project::Project;
use crate::matcher::Builtins;
use crate::source::path;
use crate::tree::{Root, Tree};

#[derive(Default)]
pub(crate) struct Import {
    /// Each rule's id and the text of its file.
    pub(crate) rules: Vec<(String, String)>,
    pub(crate) losses: Vec<Loss>,
}

/// Converts a rule file, a folder of them, or an `sgconfig.yml` project, for use under `root`.
pub(crate) fn import(path: &Path, root: &Root, builtins: &Builtins) -> Import {
    let mut import = Import::default();
    let tree = Tree::work_tree(root);
    let mut project = Project::read(path, &root.folder, &mut import.losses);
    let folders = tree.entries().iter().flat_map(|entry| path::ancestors(&entry.path));
    project.folders = folders.filter(|folder| !folder.is_empty()).map(str::to_owned).collect();
    let mut rules = Vec::new();
    for document in &project.rules {
        let id = document.id();
        let location = format!("{} ({id})", document.file);
        let mut details = Vec::new();
        let rule = if import.rules.iter().any(|(known, _)| *known == convert::rule_id(id)) {
            Err("an earlier rule has the same id".to_owned())
        } else {
            convert::convert(document, &project, builtins, &mut details)
        };
        match rule {
            Ok(rule) => {
                import.rules.push((rule.id.clone(), rule.definition.to_toml()));
                rules.push(rule);
                import.losses.extend(details.into_iter().map(|text| Loss::detail(&location, text)));
            }
            Err(cause) => import.losses.push(Loss::whole(location, cause)),
        }
    }
    for test in &project.tests {
        if !project.rules.iter().any(|rule| rule.id() == test.id()) {
            let message = format!("these tests are for `{}`, and no rule has that id", test.id());
            import.losses.push(Loss::detail(&test.file, message));
        }
    }
    loss::fold(&mut import.losses);
    import.losses.extend(comments::find(&tree, &rules));
    import
}
