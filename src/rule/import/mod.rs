//! Converts ast-grep's YAML rules, with their tests, into rule files.

mod convert;
mod globs;
mod loss;
mod project;

use std::path::Path;

pub(crate) use self::loss::Loss;
use self::project::Project;
use crate::matcher::Builtins;

#[derive(Default)]
pub(crate) struct Import {
    /// Each rule's id and the text of its file.
    pub(crate) rules: Vec<(String, String)>,
    pub(crate) losses: Vec<Loss>,
}

/// Converts a rule file, a folder of them, or an `sgconfig.yml` project, for use under `root`.
pub(crate) fn import(path: &Path, root: &Path, builtins: &Builtins) -> Import {
    let mut import = Import::default();
    let project = Project::read(path, root, &mut import.losses);
    for document in &project.rules {
        let id = document.id();
        let location = format!("{} ({id})", document.file);
        let mut details = Vec::new();
        let text = if import.rules.iter().any(|(known, _)| *known == convert::rule_id(id)) {
            Err("an earlier rule has the same id".to_owned())
        } else {
            convert::convert(document, &project, builtins, &mut details)
        };
        match text {
            Ok(text) => {
                import.rules.push((convert::rule_id(id), text));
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
    import
}
