//! The cache saves time, and never changes a result.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use crate::generated::{self, LANGUAGES, pick};
use crate::project::{NO_CONSOLE, NONE, Project, Run};

fn cache_file(project: &Project) -> PathBuf {
    fs::read_dir(project.outside("cache")).unwrap().next().unwrap().unwrap().path()
}

fn small_project() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE);
    for number in 0..20 {
        project.write(format!("f{number}.js"), format!("console.log({number})"));
    }
    project
}

#[test]
fn warm_equals_cold_through_any_series_of_changes() {
    for (seed, mut rng) in generated::seeds(3) {
        let project = Project::plain();
        let language = &LANGUAGES[rng.usize(..LANGUAGES.len())];
        let rules: Vec<_> = (0..20).map(|_| generated::syntax_rule(language, &mut rng)).collect();
        generated::add_valid_rules(&project, &rules);
        project.rule("text", &generated::text_rule(&mut rng));
        let path = |folder: &str, number: u8| format!("{folder}/f{number}.{}", language.extension);
        for number in 0..10 {
            project.write(path("a", number), language.program(&mut rng));
        }
        for step in 0..12 {
            let (file, other) =
                (path("a", rng.u8(..10)), path(pick(&mut rng, &["a", "b"]), rng.u8(..10)));
            match rng.u8(..5) {
                0 => project.write(file, language.program(&mut rng)),
                1 => project.write(other, project.read(&file)),
                2 => project.write(format!("{other}.txt"), project.read(&file)),
                3 => project.rule("text", &generated::text_rule(&mut rng)),
                _ => {
                    let change = pick(
                        &mut rng,
                        &["severity = 'note'", "files = ['b/**']", "status = 'trial'"],
                    );
                    project.write(
                        "goldsweep.toml",
                        format!("[rules.'r{}*']\n{change}", pick(&mut rng, &["", "1"])),
                    )
                }
            };
            let (warm, cold) = (project.check(&["--stats"]), project.check(&["--no-cache"]));
            assert!(
                (warm.code, &warm.stdout) == (cold.code, &cold.stdout),
                "seed {seed}, step {step}"
            );
            assert!(warm.code < 2, "{}", warm.stderr);
        }
        let again = project.check(&["--stats"]).says("parsed 0 files");
        assert_ne!(again.findings(), NONE, "seed {seed}");
    }
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    let project = small_project();
    project.check(&[]);
    let path = project.root().join("f0.js");
    let modified = path.metadata().unwrap().modified().unwrap();
    project.write("f0.js", "console.dir(0)");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.check(&[]).findings().len(), 19);
}

#[test]
fn a_damaged_cache_reads_as_empty() {
    let project = small_project();
    let expected = project.check(&[]).stdout;
    let file = cache_file(&project);
    let good = fs::read(&file).unwrap();
    for (seed, mut rng) in generated::seeds(12) {
        let mut damaged = good.clone();
        match seed % 3 {
            0 => damaged.truncate(rng.usize(..good.len())),
            1 => damaged[rng.usize(..good.len())] ^= 1 << rng.u8(..8),
            _ => rng.fill(&mut damaged),
        }
        fs::write(&file, damaged).unwrap();
        assert_eq!(project.check(&[]).exits(1).stdout, expected, "seed {seed}");
    }
}

#[test]
fn runs_at_once_agree() {
    let project = small_project();
    let expected = project.check(&["--no-cache"]).stdout;
    let start =
        |_| project.command().args(["--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in (0..8).map(start).collect::<Vec<_>>() {
        assert_eq!(child.wait_with_output().unwrap().stdout, expected.as_bytes());
    }
    assert_eq!(project.check(&["--stats"]).says("parsed 0 files").stdout, expected);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let project = small_project();
    fs::write(project.outside("file"), "").unwrap();
    let run = Run::of(project.command().env("GOLDSWEEP_CACHE_DIR", project.outside("file/below")));
    assert_eq!(run.exits(1).says("20 errors").stderr, "");
}

#[test]
fn a_scan_leaves_the_work_tree_alone() {
    let project = small_project();
    project.commit("start");
    project.check(&[]).exits(1);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn a_settled_file_is_recalled_with_its_allows_until_it_changes_in_any_way() {
    let project = small_project();
    project
        .write("a.js", "console.log(1) // goldsweep: allow r -- demo\n")
        .write("b.js", "console.lag(1)");
    // Only files that have rested this long are trusted to be unchanged without being read.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let cold = project.check(&[]).stdout;
    assert_eq!(project.check(&[]).stdout, cold);

    let file = project.root().join("b.js");
    let modified = file.metadata().unwrap().modified().unwrap();
    project.write("b.js", "console.log(1)");
    fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    assert!(project.check(&[]).findings().contains(&"b.js:1:1 r".to_owned()));
    project
        .write("goldsweep.toml", "[limits]\nmax_file_size = 20")
        .check(&[])
        .exits(2)
        .says("too-large");
}
