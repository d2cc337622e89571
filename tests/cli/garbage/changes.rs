//! The pack at the moment of writing: `--since`, `--staged` and the hook.

use super::{SLUG, change, flagged, project};
use crate::project::{NONE, Project, Run};

fn hook(project: &Project, path: &str) -> Run {
    let event = project.outside("event.json");
    std::fs::write(&event, format!(r#"{{"tool_input": {{"file_path": "{path}"}}}}"#)).unwrap();
    Run::of(project.command().arg("hook").stdin(std::fs::File::open(event).unwrap())).exits(0)
}

#[test]
fn the_new_copy_is_the_finding_however_many_import_it() {
    let project = project(&[("old.ts", SLUG)]);
    let base = project.commit("Base");
    change(
        &project,
        &[
            ("new.ts", &format!("export {SLUG}")),
            ("user.ts", "import { slug } from './new';\nslug('');\n"),
        ],
    );
    hook(&project, "new.ts").says("`slug` is a copy of `slug` in old.ts:1");
    project.git(&["add", "-A"]);
    assert_eq!(flagged(&project.check(&["--staged"])), ["new.ts"]);
    project.commit("Copy");
    assert_eq!(flagged(&project.check(&["--since", &base])), ["new.ts"]);
}

#[test]
fn the_hook_names_the_import_of_the_helper() {
    let project = project(&[
        ("text.ts", &format!("export {SLUG}")),
        ("user.ts", "import { slug } from './text';\nslug('');\n"),
    ]);
    project.write("new.ts", format!("{SLUG}export const link = slug('');\n"));
    hook(&project, "new.ts").says("with `slug` from text.ts");
}

#[test]
fn old_garbage_is_not_the_fault_of_a_change() {
    let lib = "export function oldWay() {}\n";
    let project = project(&[
        ("a.ts", SLUG),
        ("b.ts", SLUG),
        ("lib.ts", lib),
        ("user.ts", "import { oldWay } from './lib';\noldWay();\n"),
    ]);
    let base = project.write("user.ts", "import './lib';\n").commit("Base");
    let allowed = format!("// goldsweep: allow garbage/orphan -- a plugin calls it\n{lib}");
    change(
        &project,
        &[
            ("a.ts", ""),
            ("z.ts", SLUG),
            ("b.ts", &format!("// Links.\n{SLUG}")),
            ("lib.ts", &allowed),
        ],
    )
    .commit("Move");
    assert_eq!(project.check(&["--since", &base]).findings(), NONE);
}

#[test]
fn a_change_that_takes_the_last_user_is_told_so() {
    let project = project(&[
        ("lib.ts", "export function oldWay() {}\n"),
        ("user.ts", "import { oldWay } from './lib';\noldWay();\n"),
    ]);
    let base = project.commit("Base");
    project.write("user.ts", "import './lib';\n");
    hook(&project, "user.ts").says("`oldWay` lost its last user in this change");
    assert_eq!(hook(project.write("other.ts", "other();\n"), "other.ts").stdout, "");
    project.git(&["add", "-A"]);
    assert_eq!(flagged(&project.check(&["--staged"])), ["lib.ts"]);
    project.commit("Drop");
    assert_eq!(flagged(&project.check(&["--since", &base])), ["lib.ts"]);
}
