//! `learn`, `replay` and `promote`.

mod inputs;
mod mine;
mod one_offs;
mod patterns;
mod placement;
mod promote;
mod repairs;
mod replay;
mod shared;
mod subjects;
mod tutorial;

use serde_json::Value;

use crate::project::Project;

/// Commits each file's first text as the result, then its second as the fix.
fn corrected(project: &Project, message: &str, files: &[(&str, &str, &str)]) {
    files.iter().for_each(|(path, before, _)| _ = project.write(path, before));
    project.commit("Build the feature");
    files.iter().for_each(|(path, _, after)| _ = project.write(path, after));
    project.commit(message);
}

/// A repository in which the same correction was made in three files, which is enough for a repair.
fn migrated(message: &str, extension: &str, before: &str, after: &str) -> Project {
    let project = Project::new();
    let paths = ["first", "second", "third"].map(|stem| format!("{stem}.{extension}"));
    corrected(&project, message, &paths.each_ref().map(|path| (path.as_str(), before, after)));
    project
}

/// The lessons of the last commit.
#[track_caller]
fn lessons(project: &Project, args: &[&str]) -> Vec<Value> {
    let run = project.run(&[&["learn", "HEAD~1", "HEAD", "--format", "json"], args].concat());
    run.exits(0).json()["lessons"].as_array().unwrap().clone()
}

#[track_caller]
fn only_lesson(project: &Project, args: &[&str]) -> Value {
    let mut lessons = lessons(project, args);
    assert_eq!(lessons.len(), 1, "{lessons:#?}");
    lessons.remove(0)
}

/// Each of the places as `path:line`.
fn places(list: &Value) -> Vec<String> {
    let place = |spot: &Value| format!("{}:{}", spot["path"].as_str().unwrap(), spot["line"]);
    list.as_array().unwrap().iter().map(place).collect()
}

/// A repository in which `old_name(…)` was corrected once, and stands once more.
fn with_one_sibling(prepare: impl FnOnce(&Project)) -> Project {
    let project = Project::new();
    project.write("src/b.py", "old_name(2)\n");
    prepare(&project);
    project.commit("Start");
    corrected(&project, "Correct the call", &[("src/a.py", "old_name(1)\n", "new_name(1)\n")]);
    project
}
