//! The fast path finds what the reference path finds.

use std::collections::BTreeSet;

use crate::generated::{self, LANGUAGES, Language, MODULAR, MODULES, Modular};
use crate::project::{NO_CONSOLE, Project};

const RULES: usize = 120;
const FILES: usize = 60;

fn assert_paths_agree(language: &Language) {
    for (seed, mut rng) in generated::seeds(2) {
        let project = Project::plain();
        let rule = |number| match number % 8 {
            0 => generated::text_rule(&mut rng),
            _ => generated::syntax_rule(language, &mut rng),
        };
        let valid = generated::add_valid_rules(&project, &(0..RULES).map(rule).collect::<Vec<_>>());
        for number in 0..FILES {
            project.write(format!("f{number}.{}", language.extension), language.program(&mut rng));
        }
        let [fast, reference] =
            ["--no-cache", "--no-prefilter"].map(|flag| project.check(&[flag]).exits(1));
        let [found, expected] = [&fast, &reference].map(|run| BTreeSet::from_iter(run.findings()));
        if let Some(finding) = found.symmetric_difference(&expected).next() {
            let (place, rule) = finding.split_once(' ').unwrap();
            panic!(
                "seed {seed}: {finding} (on the fast path: {})\n{}\n{}",
                found.contains(finding),
                project.read(&format!(".goldsweep/rules/{rule}.toml")),
                project.read(place.split(':').next().unwrap())
            );
        }
        assert!(fast.stdout == reference.stdout, "seed {seed}: the outputs differ");

        // Two paths that found nothing would agree too.
        let matching: BTreeSet<_> =
            found.iter().filter_map(|finding| finding.split(' ').nth(1)).collect();
        assert!(valid > RULES / 2 && matching.len() > valid / 3, "{valid} {}", matching.len());
    }
}

#[test]
fn prefilter_on_equals_prefilter_off() {
    std::thread::scope(|scope| {
        for language in LANGUAGES {
            scope.spawn(|| assert_paths_agree(language));
        }
    });
}

#[test]
fn only_files_that_could_match_are_parsed() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("hit.js", "console /* c */\n.log(1)");
    project.write("words.js", "console.error(log)").write("part.js", "myconsole.log(1)");
    let run = project.check(&["--stats"]).says("parsed 1 files");
    assert_eq!(run.findings(), ["hit.js:1:1 r"]);
    project.check(&["--stats", "--no-prefilter"]).says("parsed 3 files");
}

/// A file is skimmed only if few rules are at stake in it, so here each rule runs alone.
#[test]
fn a_skeleton_rules_out_no_match() {
    let agree = |language: &Language| {
        let mut skimmed = 0;
        for (seed, mut rng) in generated::seeds(1) {
            let project = Project::plain();
            let rules: Vec<_> =
                (0..FILES).map(|_| generated::syntax_rule(language, &mut rng)).collect();
            let scoped = |(number, rule)| format!("files = ['{number}/**']\n{rule}");
            generated::add_valid_rules(
                &project,
                &Vec::from_iter(rules.iter().enumerate().map(scoped)),
            );
            for number in 0..FILES * 5 {
                let path = format!("{}/f{number}.{}", number % FILES, language.extension);
                project.write(path, language.program(&mut rng) + &language.filler());
            }
            let fast = project.check(&["--no-cache", "--stats"]);
            let reference = project.check(&["--no-prefilter"]);
            assert_eq!(fast.findings(), reference.findings(), "seed {seed}: {}", language.name);
            assert!(fast.stdout == reference.stdout, "seed {seed}: the outputs differ");
            skimmed += usize::from(!fast.stderr.contains("skimmed 0 files"));
        }
        assert!(skimmed > 0, "{}", language.name);
    };
    std::thread::scope(|scope| {
        for language in LANGUAGES {
            scope.spawn(|| agree(language));
        }
    });
}

#[test]
fn text_in_the_wrong_kind_of_node_costs_no_parse() {
    let project = Project::new();
    let rule = "rule = { kind = 'default_parameter', has = { field = 'value', kind = 'list' } }";
    project.rule("r", &format!("message = 'm'\n[syntax]\nlanguage = 'python'\n{rule}"));
    let filler = "x = 1\n".repeat(40);
    for (path, code) in [
        ("hit.py", "class A:\n  def f(a= # b\n    []): pass"),
        ("argument.py", "f(a=[])"),
        ("comment.py", "# def f(a=[]): pass"),
        ("other.py", "def f(a=b[0]): pass"),
    ] {
        project.write(path, format!("{filler}{code}\n{filler}"));
    }
    let run = project.check(&["--stats"]).says("skimmed 2 files").says("parsed 1 files");
    assert_eq!(run.findings(), ["hit.py:42:9 r"]);
}

#[test]
fn stats_name_a_rule_that_forces_a_full_parse() {
    let project = Project::new();
    project.rule("needs-text", NO_CONSOLE).write("a.js", "console.log(1)");
    project.rule("any-name", "message = 'm'\n[syntax]\nlanguage = 'js'\nrule.kind = 'identifier'");
    let stats = project.check(&["--stats"]).stderr;
    let forcing: Vec<_> =
        stats.lines().filter(|line| line.contains("forces a full parse")).collect();
    assert!(matches!(forcing[..], [line] if line.starts_with("any-name")), "{stats}");
}

#[test]
fn symbols_are_found_alike_filtered_unfiltered_and_cached() {
    let agree = |language: &Modular| {
        let mut total = 0;
        for (seed, mut rng) in generated::seeds(2) {
            let project = Project::plain();
            for (path, text) in language.fixed {
                project.write(path, text);
            }
            for number in 0..24 {
                project.rule(&format!("r{number}"), &language.rule(&mut rng));
            }
            for module in 0..MODULES {
                project.write(language.path(module), language.module(module, &mut rng));
            }
            for _ in 0..4 {
                let reference = project.check(&["--no-prefilter"]).exits(0).findings();
                let [cached, cold] = [&[][..], &["--no-cache"]].map(|args| project.check(args));
                assert_eq!(cold.findings(), reference, "seed {seed}: {}", language.path(0));
                assert_eq!(cached.stdout, cold.stdout, "seed {seed}: {}", language.path(0));
                total += reference.len();
                let module = rng.usize(..MODULES);
                project.write(language.path(module), language.module(module, &mut rng));
            }
        }
        assert!(total > 10, "{}: only {total} findings", language.path(0));
    };
    std::thread::scope(|scope| {
        for language in MODULAR {
            scope.spawn(|| agree(language));
        }
    });
}
