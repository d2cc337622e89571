//! Retired rules sleep until their owner changes. No linter is run.

use super::{TODAY, assert_unchanged, fixture, list, repository, run, texts};
use crate::project::{NONE, Project};

const CI: &str = ".github/workflows/ci.yml";
const RUFF: &str = "ruff ruff-declared ruff-imports";
const BANNER: &str = "banner banner-lost banner-markdown banner-may-fail banner-not-in-ci";

/// A file, a text in it, what replaces that, and the rules that then wake.
const EDITS: &[(&str, &str, &str, &str)] = &[
    ("py/pyproject.toml", "\"T20\", ", "", RUFF),
    ("py/app/ruff.toml", "F841", "T201", RUFF),
    ("py/uv.lock", "0.17.8", "0.1.0", RUFF),
    (".pre-commit-config.yaml", "--preview", "--isolated", RUFF),
    ("rs/Cargo.toml", "warn", "allow", "clippy"),
    ("rs/app/src/lib.rs", "dead_code", "clippy::todo", "clippy"),
    ("es/shared.mjs", "error", "off", "eslint"),
    ("es/package-lock.json", "10.17.0", "9.0.0", "eslint"),
    ("bi/biome.jsonc", "error", "off", "biome"),
    ("ox/.oxlintrc.json", "warn", "off", "oxlint"),
    (".gitlab-ci.yml", " --deny-warnings", "", "oxlint"),
    ("ts/base.json", "true", "false", "tsc"),
    ("ts/src/a.ts", "{};", "function oldFetch() {}", "build"),
    ("go/.golangci.yml", ", forbidigo", "", "golangci-lint"),
    (CI, "5m", "5m --issues-exit-code 0", "golangci-lint"),
    ("banned.txt", "first_word", "other_word", BANNER),
    (".goldsweep/owners/banner.toml", "-o -f", "-o -i -f", BANNER),
    (".goldsweep/rules/banner.toml", "layer = 'ai'", "layer = 'code'", "banner"),
    (".goldsweep/rules/wide.toml", "regex = 'old_'", "regex = 'older_'", "narrow"),
    // Layout, comments and the keys of a formatter do not count.
    ("py/pyproject.toml", "single", "double", ""),
    ("py/app/ruff.toml", "\"F841\", \"F401\"", "'F401', 'F841'", ""),
    ("es/shared.mjs", "\"error\",", "'error' /* why */", ""),
];

fn woken(project: &Project) -> String {
    let check = project.check(&TODAY).json();
    let lost = list(&check["findings"]).iter().filter(|found| found["rule"] == "gc/owner-lost");
    let id = |path: &String| path.replace(".goldsweep/rules/", "").replace(".toml", "");
    let mut ids: Vec<_> = texts(lost, "path").iter().map(id).collect();
    ids.sort();
    ids.join(" ")
}

#[test]
fn all_sleep_and_stay_as_they_are() {
    let project = repository("tombstones");
    let check = project.check(&TODAY).exits(0);
    assert_eq!(check.findings(), NONE);
    assert_eq!(check.problems(), NONE);
    run(&project, &["fix"]).exits(0);
    assert_unchanged(&project);
}

#[test]
fn each_wakes_when_what_it_watches_changes() {
    let project = repository("tombstones");
    for &(file, from, to, expected) in EDITS {
        let text = project.read(file);
        assert!(text.contains(from), "{file} lacks {from}");
        assert_eq!(woken(project.write(file, text.replace(from, to))), expected, "{file}: {to}");
        project.write(file, text);
    }
    for entry in fixture("stored/tombstones/.goldsweep/rules").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let id = path.file_stem().unwrap().to_str().unwrap();
        let is_woken = EDITS.iter().any(|edit| edit.3.split(' ').any(|woken| woken == id));
        assert!(is_woken || id == "obsolete", "no edit wakes {id}");
    }
}

/// The sweep's memory holds hashes of the watch.
#[test]
fn a_renewal_watches_the_same() {
    let project = repository("tombstones");
    let watch = || {
        let rule = project.read(".goldsweep/rules/banner-lost.toml");
        rule.parse::<toml::Table>().unwrap()["retirement"]["watch"].clone()
    };
    let stored = watch();
    // The condition of its job may leave a change unchecked.
    run(&project, &["retire", "banner-lost", "--run-commands"]).exits(1).says("github.actor");
    run(&project, &["retire", "banner-lost", "--on-my-word", "The bot writes no notes."]).exits(0);
    assert_eq!(watch(), stored);
}
