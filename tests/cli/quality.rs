//! `goldsweep report`.

use serde_json::{Value, json};

use crate::project::{NO_CONSOLE, NO_OLD, Project, Run};

/// A file of `lines` lines, of which `bad` log to the console.
fn code(lines: usize, bad: usize) -> String {
    "console.log(1);\n".repeat(bad) + &"fine(0);\n\n".repeat(lines - bad)
}

impl Project {
    #[track_caller]
    fn quality(&self) -> Value {
        self.run(&["report", "--format", "json"]).exits(0).json()
    }

    fn commit_on(&self, day: &str) {
        self.git(&["add", "-A"]);
        let mut git = self.program("git");
        git.args(["commit", "-q", "--allow-empty", "-m", day])
            .env("GIT_COMMITTER_DATE", format!("{day}T12:00:00Z"));
        Run::of(&mut git).exits(0);
    }
}

fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let row = |item: &Value| {
        keys.iter().map(|key| item[key].to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn grades_follow_the_stated_formula() {
    let project = Project::new();
    project
        .rule("no-console", NO_CONSOLE)
        .rule("no-old", &format!("severity = 'warning'\n{NO_OLD}"));
    project.rule("new", &format!("status = 'trial'\n{}", NO_OLD.replace("old(", "fine(")));
    project.write("a/x.ts", code(900, 1)).write("b/x.ts", code(899, 1)).write("c/x.ts", code(1, 1));
    project
        .write("d/x.ts", code(9000, 30))
        .write("e/x.ts", "old(1);\n")
        .write("f/x.py", "print(1)\n");
    project.write("x.ts", "console.log(1); // goldsweep: allow no-console -- a CLI\n");
    project.run(&["baseline", "d"]).exits(0);
    let quality = project.quality();
    let expected =
        ["d/ F 40 2000", "c/ B 83 1", "b/ B 89 899", "a/ A 90 900", "e/ A 94 1", "(root) A 100 1"];
    assert_eq!(rows(&quality["folders"], &["name", "grade", "score", "lines"]), expected);
    assert_eq!(quality["overall"]["score"], 100 * 3802 / (3802 + 33 * 100 + 30));
    assert_eq!(quality["unread_files"], 1);
    let debt = ["new 10767 0 10767", "no-console 33 30 0", "no-old 1 0 1"];
    assert_eq!(rows(&quality["debt"], &["rule", "findings", "baselined", "repairable"]), debt);
}

#[test]
fn what_was_not_checked_gets_no_clean_grade() {
    let project = Project::new();
    project.write("a/x.ts", code(10, 0)).run(&["report"]).exits(0).says("there is no grade");
    assert_eq!(project.quality()["overall"]["grade"], Value::Null);
    project
        .rule("no-console", NO_CONSOLE)
        .write("goldsweep.toml", "[limits]\nmax_file_size = 200\n");
    project
        .write("a/big.ts", code(100, 50))
        .run(&["report"])
        .exits(2)
        .says("| `a/` | A? |")
        .says("a/big.ts");
}

#[test]
fn a_large_folder_is_graded_by_its_parts() {
    let project = Project::new();
    project
        .rule("no-console", NO_CONSOLE)
        .write("tools/a/x.ts", code(9, 0))
        .write("apps/x.ts", code(9, 0));
    project.write("apps/api/v1/x.ts", code(1500, 0)).write("apps/web/x.ts", code(1500, 0));
    assert_eq!(
        rows(&project.quality()["folders"], &["name"]),
        ["apps/*", "apps/api/", "apps/web/", "tools/"]
    );
    project.write("goldsweep.toml", "[report]\nfolder_depth = 1\n");
    assert_eq!(rows(&project.quality()["folders"], &["name"]), ["apps/", "tools/"]);
    project
        .write("goldsweep.toml", "[report]\ntrend_days = 0\n")
        .run(&["report"])
        .exits(2)
        .says("from 1 to 366");
}

#[test]
fn each_owner_is_graded_on_all_their_files() {
    let project = Project::new();
    project
        .rule("no-console", NO_CONSOLE)
        .write("a/x.ts", code(5, 2))
        .write("b/x.ts", code(5, 1))
        .write("x.ts", code(5, 0));
    assert_eq!(project.quality()["owners"], json!([]));
    project.write(".github/CODEOWNERS", "/a/ @acme/web @acme/core\n/b/ @acme/core\n");
    assert_eq!(
        rows(&project.quality()["owners"], &["name", "errors", "lines"]),
        ["@acme/core 3 10", "@acme/web 2 5", "(no owner) 0 5"]
    );
}

#[test]
fn the_trend_judges_the_end_of_each_period_by_todays_rules() {
    let project = Project::new();
    project.write("goldsweep.toml", "[report]\ntrend_days = 7\ntrend_points = 2\n");
    for (day, bad) in [
        ("2020-01-01", 9),
        ("2020-01-06", 8),
        ("2020-01-12", 5),
        ("2020-02-03", 3),
        ("2020-02-10", 2),
        ("2020-02-11", 1),
    ] {
        project
            .write("a/x.ts", code(500, bad))
            .write("AGENTS.md", "Run tests.\n\n".repeat(10 - bad))
            .commit_on(day);
    }
    project
        .rule("no-console", NO_CONSOLE)
        .write("a/x.ts", code(500, 0))
        .write("b/x.ts", code(9, 0));
    let quality = project.quality();
    assert_eq!(
        rows(&quality["trend"], &["date", "findings", "ai_layer_tokens"]),
        ["2020-01-12 5 15", "2020-02-03 3 21"]
    );
    assert_eq!(
        rows(&quality["ai_layer"], &["kind", "files", "lines", "estimated_tokens"]),
        ["Instructions 1 9 27"]
    );
    project
        .run(&["report"])
        .says("| `a/` | A | 100 | 0 | 0 | 0 | 500 | +50 |")
        .says("| 9 | new |")
        .says("| `no-console` | 0 | 0 | 0 | −5 |");
    assert!(!project.run(&["report", "--no-trend"]).stdout.contains("Since"));

    let shallow = Project::plain();
    shallow.git(&[
        "clone",
        "-q",
        "--depth",
        "1",
        &format!("file://{}", project.root().display()),
        ".",
    ]);
    shallow.run(&["report"]).exits(0).says("this clone is shallow");
}

#[test]
fn rule_health_is_apart_from_the_grades() {
    let project = Project::new();
    project
        .rule("no-old", NO_OLD)
        .write("a.ts", "old(1);\nfine(); // goldsweep: allow no-old -- once needed\n");
    project.record(&["false-alarm", "a.ts:1", "--why", "It tests `old`"]);
    let quality = project.quality();
    assert_eq!(
        rows(&quality["rule_health"]["complaints"], &["check", "about"]),
        ["false-alarm no-old", "gc/stale-exemption a.ts"]
    );
    assert_eq!(rows(&json!([quality["overall"]]), &["errors", "warnings"]), ["1 0"]);
}

#[test]
fn writing_keeps_what_people_wrote_and_how_they_saved_it() {
    let project = Project::new();
    project
        .rule("no-console", NO_CONSOLE)
        .write("a.ts", code(5, 1))
        .write("AGENTS.md", "Read [the grades](QUALITY_SCORE.md).\n");
    project.run(&["report", "--check"]).exits(1);
    project
        .write("QUALITY_SCORE.md", "\u{feff}Größe\r\n")
        .run(&["report", "--write"])
        .exits(0)
        .says("was written");
    project
        .write("QUALITY_SCORE.md", project.read("QUALITY_SCORE.md") + "Our gaps.\r\n")
        .write("a.ts", code(5, 2));
    project.run(&["report", "--write"]).exits(0).says("was written");
    project.run(&["report", "--write"]).exits(0).says("is current");
    project.run(&["report", "--check"]).exits(0);
    let report = project.run(&["report"]).stdout.replace('\n', "\r\n");
    assert_eq!(
        project.read("QUALITY_SCORE.md"),
        format!("\u{feff}Größe\r\n\r\n{report}Our gaps.\r\n")
    );
}

#[test]
fn the_page_holds_every_finding_as_inert_text_and_loads_nothing() {
    let project = Project::with_matcher("Found <b>it</b> & \"more\"", "text", "regex = 'bad'");
    (0..100).for_each(|file| {
        _ = project.write(format!("d{}/{file}.txt", file % 7), "bad\n".repeat(100))
    });
    project.write("CODEOWNERS", "* @<img/src=x>\n").commit_on("2020-01-01");
    project.commit_on("2020-06-01");
    let page = project.outside("page.html");
    project.run(&["report", "--output", page.to_str().unwrap()]).exits(0);
    let page = std::fs::read_to_string(page).unwrap();
    assert_eq!(page.matches("<li>").count(), 10_000);
    assert_eq!(page.matches("<figure>").count(), 3);
    assert!(
        page.contains("Found &lt;b&gt;it&lt;/b&gt; &amp; &quot;more&quot;")
            && page.contains("@&lt;img/<wbr>src=x&gt;")
    );
    for loader in ["<img", "<link", " src=", "href=", "url(", "@import", "NaN"] {
        assert!(!page.contains(loader), "{loader}");
    }
    assert_eq!(project.run(&["report", "--format", "html", "--no-cache"]).stdout, page);
}

#[test]
fn a_commit_that_git_cannot_read_leaves_the_report_and_its_update_undone() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("a/x.ts", code(9, 1)).commit_on("2026-01-05");
    let lost = project.git(&["rev-parse", "HEAD:a"]);
    project.write("a/x.ts", code(9, 2)).commit_on("2026-03-02");
    project.run(&["report", "--write"]).exits(0);
    project.write("a/x.ts", code(9, 3)).commit_on("2026-03-03");
    project.remove(&format!(".git/objects/{}/{}", &lost[..2], lost[2..].trim()));
    std::fs::remove_dir_all(project.outside("cache")).unwrap();
    let report = project.run(&["report", "--format", "json"]).exits(2).says("git-unavailable");
    assert_eq!(rows(&report.json()["problems"], &["kind"]), ["git-unavailable"]);
    project.run(&["report", "--no-trend"]).exits(0);
    project.run(&["sweep"]).exits(2).says("git-unavailable").says("1 candidate");
}

#[test]
fn owners_that_cannot_be_read_are_named_and_not_taken_for_none() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("x.ts", code(9, 1));
    project.write("CODEOWNERS", "* @acme/all\n\0\0").commit("start");
    assert_eq!(
        rows(&project.quality()["problems"], &["kind", "path"]),
        ["undetermined CODEOWNERS"]
    );
    project.run(&["report"]).exits(0).says("CODEOWNERS: what depends on it was not checked");
    project.run(&["sweep"]).exits(0).says("problem[undetermined] CODEOWNERS");
}

#[test]
fn each_package_of_a_monorepo_has_one_row() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("packages/build.ts", code(9, 0));
    project.write("package.json", r#"{"workspaces": ["packages/*", "packages/big/plugin"]}"#);
    for folder in ["big", "big/plugin", "big/starter", "small", "../test/fixtures/app"] {
        project.write(format!("packages/{folder}/package.json"), r#"{"name": "n"}"#);
        project.write(format!("packages/{folder}/src/x.ts"), code(9, 1));
    }
    project.write("packages/big/a/x.ts", code(1500, 0)).write("packages/big/b/x.ts", code(1500, 0));
    let mut found = rows(&project.quality()["folders"], &["name", "is_package", "errors"]);
    found.sort();
    let expected = [
        "packages/* false 0",
        "packages/big/ true 2",
        "packages/big/plugin/ true 1",
        "packages/small/ true 1",
        "test/ false 1",
    ];
    assert_eq!(found, expected);
    project
        .run(&["report"])
        .says("## Packages and folders")
        .says("`packages/` (without subfolders)");
    project.write("goldsweep.toml", "[report]\nfolder_depth = 1\n");
    assert_eq!(rows(&project.quality()["folders"], &["name"]), ["test/", "packages/"]);
}

#[test]
fn a_point_of_the_trend_is_recalled_until_its_rules_change_or_an_allow_expires() {
    let project = Project::new();
    let allowed = "console.log(2); // goldsweep: allow no-console until 2030-01-01 -- for now\n";
    project.rule("no-console", NO_CONSOLE).write("a/x.ts", code(9, 1) + allowed);
    project.commit_on("2026-01-05");
    let folder = project.git(&["rev-parse", "HEAD:a"]);
    project.write("a/x.ts", code(9, 0)).commit_on("2026-03-02");
    let trend = |day| {
        let run = project.run(&["report", "--format", "json", "--today", day]).exits(0);
        rows(&run.json()["trend"], &["findings"]).concat()
    };
    assert_eq!(["2029-01-01", "2030-01-02", "2029-01-01"].map(trend), ["1", "2", "1"]);
    project.write("goldsweep.toml", "[rules.no-console]\nexclude = ['a/']");
    assert_eq!(trend("2029-01-01"), "0");
    project.remove("goldsweep.toml").rule("no-console", &NO_CONSOLE.replace("console.log", "fine"));
    assert_eq!(trend("2029-01-01"), "8");

    // The old commit can no longer be read, so only the cache can answer.
    project.rule("no-console", NO_CONSOLE);
    project.remove(&format!(".git/objects/{}/{}", &folder[..2], &folder[2..]));
    assert_eq!(trend("2030-01-01"), "1");
    project.run(&["report", "--no-cache"]).exits(2);
}
