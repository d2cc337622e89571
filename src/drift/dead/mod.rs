//! The checks that resolve what guidance claims against what the repository has.

mod link;

use crate::guidance::{Document, Kind};
use crate::matcher::{Check, Hit, Matcher, Survey, TreeMatcher};
use crate::parse::fields::Field;
use crate::source::{RelPath, path};

type Run = fn(&Survey) -> Vec<(RelPath, Hit)>;

struct Dead(Run);

impl Check for Dead {
    fn reads(&self, _: &str) -> bool {
        true
    }

    fn example_path(&self) -> Option<String> {
        Some("AGENTS.md".to_owned())
    }
}

impl TreeMatcher for Dead {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, survey: &Survey) -> Vec<(RelPath, Hit)> {
        self.0(survey)
    }
}

fn compile(table: Field<'_>, run: Run) -> Option<Matcher> {
    table.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Dead(run))))
}

pub(super) fn link(table: Field<'_>) -> Option<Matcher> {
    compile(table, link::run)
}

/// The folders that a relative path in `document` may start from, the likeliest first.
fn home_folders(document: &Document) -> Vec<&str> {
    let names = document.roles.iter().map(|role| &role.path);
    let skill = document.owner.iter().filter(|_| document.is(Kind::SkillFile));
    let files = std::iter::once(&document.path).chain(names).chain(skill);
    let bases = document.roles.iter().map(|role| role.base.as_str());
    let mut folders = Vec::new();
    for folder in files.map(|file| path::parent(file)).chain(bases).chain([""]) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

/// Whether the text is meant to be copied elsewhere, where its paths will hold.
fn is_template(document: &Document) -> bool {
    let skill = document.owner.as_deref().filter(|_| document.is(Kind::SkillFile));
    let inside = skill.and_then(|skill| document.path.strip_prefix(path::parent(skill)));
    let inside = inside.unwrap_or(path::file_name(&document.path)).to_lowercase();
    document.is(Kind::Template)
        || ["template", "assets/", "example", "sample"].iter().any(|word| inside.contains(word))
}
