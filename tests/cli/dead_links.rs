//! `ai/dead-link`.

use crate::project::{NONE, Project, Run};

fn check(project: &Project) -> Run {
    project.check(&["--select", "ai/dead-link"])
}

#[test]
fn links_images_and_definitions_are_checked() {
    let project = Project::new();
    let text = "[a](a.md) ![b](img/b.png)\n[c][c]\n\n[c]: c.md\n\n<img src=\"d.svg\">\n";
    project.write("AGENTS.md", text);
    let places = ["1:5", "1:16", "4:6", "6:11"].map(|at| format!("AGENTS.md:{at} ai/dead-link"));
    assert_eq!(check(&project).exits(1).findings(), places);
}

#[test]
fn what_is_no_file_of_the_repository_is_left_alone() {
    let project = Project::new();
    project.write(".gitignore", "dist/\n").write("docs/a b.md", "").write("src/a.rs", "");
    project.write(
        "pkg/AGENTS.md",
        "[a](https://example.com/a.md) [b](mailto:a@example.com) [c](../docs/a%20b.md) [d](url)\n\
         [e](path/to/e.md) [f](../dist/f.js) [g](../../../issues) [h](src/a.rs:12) [i](/api/intro)\n\
         [j](../src/a.rs#L3) `[k](k.md)`\n\n```md\n[l](l.md)\n```\n\n<!-- [m](m.md) -->\n",
    );
    assert_eq!(check(&project).exits(0).findings(), NONE);
}

#[test]
fn anchors_are_those_of_github() {
    let project = Project::new();
    project.write("guide.md", "# The `run` step & more\n## Notes\n## Notes\n<a id=\"Old\"></a>\n");
    project.write(
        "AGENTS.md",
        "# Größe\n[a](guide.md#the-run-step--more) [b](guide.md#notes-1) [c](guide.md#Old)\n\
         [d](#gr%C3%B6%C3%9Fe) [e](guide.md#notes-2) [f](#setup)\n",
    );
    let expected =
        ["`guide.md` has no heading for `#notes-2`.", "This file has no heading for `#setup`."];
    assert_eq!(check(&project).messages(), expected);
}

#[cfg(unix)]
#[test]
fn a_broken_symlink_is_found_and_a_sound_one_is_checked_once() {
    let project = Project::new();
    project.write("AGENTS.md", "[a](a.md)\n").link("CLAUDE.md", "AGENTS.md");
    project.link(".claude/skills", "../.agents/skills");
    let expected = [".claude/skills:1:1 ai/dead-link", "AGENTS.md:1:5 ai/dead-link"];
    assert_eq!(check(&project).findings(), expected);
}

#[test]
fn a_document_that_is_tracked_in_an_ignored_folder_has_its_links_checked() {
    let project = Project::new();
    project.write(".gitignore", "notes/\nbuild/\n");
    project.write("notes/AGENTS.md", "See [a](missing.md) and [b](../build/out.md).\n");
    project.git(&["add", "-f", "notes"]);
    let run = project.check(&["--select", "ai/dead-link"]);
    assert_eq!(run.findings().len(), 1, "{}", run.stdout);
    run.says("missing.md");
}
