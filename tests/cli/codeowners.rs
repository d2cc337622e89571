//! Whose candidate a finding joins, by each forge's CODEOWNERS.

use serde_json::Value;

use crate::project::{NO_OLD, Project};

/// The owners of `api/a.ts` and `web/x/b.ts`, in a repository with these other files.
fn owners(files: &[(&str, &str)]) -> [String; 2] {
    let project = Project::new();
    let paths = ["api/a.ts", "web/x/b.ts"];
    project.rule("no-old", NO_OLD).write(paths[0], "old(1);\n").write(paths[1], "old(2);\n");
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.commit("start");
    let sweep = project.sweep(&[]);
    paths.map(|path| {
        let holds = |candidate: &&Value| candidate["findings"].to_string().contains(path);
        let candidate = sweep["candidates"].as_array().unwrap().iter().find(holds).unwrap();
        candidate["owner"].as_str().unwrap_or("-").to_owned()
    })
}

#[test]
fn giteas_patterns_are_regexes_and_each_line_counts() {
    let text = ".*\\\\.ts @ts\nweb/.* @web\n!web/.* @rest\napi @nobody\n";
    for path in [".gitea/CODEOWNERS", ".forgejo/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"] {
        assert_eq!(owners(&[(path, text)]), ["@ts @rest", "@ts @web"], "{path}");
    }
}

#[test]
fn each_forge_has_its_own_order_of_files() {
    let all = [
        ("CODEOWNERS", "api/a.ts @root"),
        ("docs/CODEOWNERS", "api/a.ts @docs"),
        (".gitea/CODEOWNERS", "api/a.ts @gitea"),
        (".github/CODEOWNERS", "api/a.ts @github"),
    ];
    for (first, owner) in ["@root", "@docs", "@gitea", "@github"].into_iter().enumerate() {
        assert_eq!(owners(&all[first..])[0], owner);
    }
    assert_eq!(owners(&[all[0], all[3]])[0], "@github");
}

#[test]
fn a_mirror_on_gitea_keeps_its_globs() {
    let files = [("CODEOWNERS", "* @all\n/web/ @web\n"), (".gitea/issue_template.md", "Hello\n")];
    assert_eq!(owners(&files), ["@all", "@web"]);
}

#[test]
fn gitlabs_sections_match_separately_and_supply_owners() {
    let text = "[Web] @web\nweb/\n\n^[Types][2] @types\n*.ts\n!/web/**/b.ts\n";
    for path in [".gitlab/CODEOWNERS", "CODEOWNERS"] {
        assert_eq!(owners(&[(path, text)]), ["@types", "@web"], "{path}");
    }
    let relative = ("CODEOWNERS", "x/b.ts @x\n");
    assert_eq!(owners(&[relative, (".gitlab-ci.yml", "{}\n")])[1], "@x");
    assert_eq!(owners(&[relative])[1], "-");
}
