//! The pack `garbage`.

mod changes;
mod duplicates;
mod hand_rolled;
mod orphans;
mod sweeps;

use crate::project::{Project, Run};

type Files<'a> = &'a [(&'a str, &'a str)];

const SLUG: &str =
    "function slug(name: string) {\n  return name.trim().toLowerCase().replace(/ +/g, \"-\");\n}\n";

fn project(files: Files<'_>) -> Project {
    let project = Project::new();
    project.write("goldsweep.toml", "packs = ['garbage']\n");
    change(&project, files).commit("First");
    project
}

/// An empty text deletes the file.
fn change<'a>(project: &'a Project, files: Files<'_>) -> &'a Project {
    for (path, text) in files {
        match text.is_empty() && project.root().join(path).exists() {
            true => project.remove(path),
            false => project.write(path, text),
        };
    }
    project
}

fn check(project: &Project, rule: &str) -> Run {
    project.check(&["--select", &format!("garbage/{rule}")])
}

/// The file of each finding.
#[track_caller]
fn flagged(run: &Run) -> Vec<String> {
    run.findings().iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect()
}

/// Makes the repairs of `rule`, and asserts that the files then read so. An empty text is a file
/// that is gone.
#[track_caller]
fn assert_repairs(project: &Project, rule: &str, expected: Files<'_>) {
    let run = project.run(&["fix", "--review", "--select", &format!("garbage/{rule}")]);
    for (path, text) in expected {
        let found = std::fs::read_to_string(project.root().join(path)).ok();
        assert_eq!(
            found.as_deref(),
            Some(*text).filter(|it| !it.is_empty()),
            "{path}\n{}",
            run.stdout
        );
    }
}
