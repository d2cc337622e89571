//! Seeded repairs in many places, judged by the real compilers. Every rule here keeps the meaning,
//! so a repaired program must compile, and print what it printed before.

mod languages;

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use self::languages::{Language, Rule};
use crate::generated::{self, pick};
use crate::project::{Project, Run};

const CASES_PER_PROGRAM: usize = 120;

#[derive(Debug, Default)]
struct Counts {
    tried: usize,
    made: usize,
    bracketed: usize,
    refused: usize,
    /// Cases that ran without an error, so that their output was compared.
    compared: usize,
}

/// Fills in the marks that [`Language`] describes.
fn expand(language: &Language, template: &str, depth: usize, rng: &mut Rng) -> String {
    let mut text = String::new();
    for c in template.chars() {
        let rules: Vec<_> = language.rules.iter().filter(|rule| rule.mark == c).collect();
        match c {
            '°' if depth == 0 => text += pick(rng, &["a", "b", "c"]),
            '°' => text += &expand(language, pick(rng, language.operands), depth - 1, rng),
            _ if rules.is_empty() => text.push(c),
            _ => text += &expand(language, pick(rng, &rules).call, depth, rng),
        }
    }
    text
}

fn program(language: &Language, rng: &mut Rng) -> String {
    let (mut cases, mut calls) = (String::new(), String::new());
    for number in 0..CASES_PER_PROGRAM {
        let body = loop {
            let place = pick(rng, language.places);
            let body = expand(language, place, rng.usize(1..3), rng);
            if (language.is_valid)(place, &body) {
                break body.replace('\n', "\n    ");
            }
        };
        cases += &language.case.replace('№', &number.to_string()).replace('…', &body);
        calls += &language.call.replace('№', &number.to_string());
    }
    language.program.replacen('…', &cases, 1).replacen('…', &calls, 1)
}

/// What the program prints, or else why a tool refuses it.
fn output(language: &Language, project: &Project, code: &str) -> Result<String, String> {
    let folder = project.outside("run");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(language.run_as), code).unwrap();
    let mut printed = String::new();
    for line in language.commands {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&folder).env("GOTOOLCHAIN", "local");
        let run =
            Run::of(command.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go")));
        if run.code != 0 {
            return Err(format!("`{line}` fails:\n{}", run.stderr));
        }
        printed = run.stdout;
    }
    Ok(printed)
}

/// Whether a finding's repair has more brackets than its rule gives it.
fn is_bracketed(finding: &Value, rule: &Rule, code: &str) -> bool {
    let edit = &finding["repair"]["edits"][0];
    let Some(new) = edit["text"].as_str() else { return false };
    let offset = |place: &Value| {
        let [line, column] = ["line", "column"].map(|key| place[key].as_u64().unwrap() as usize);
        code.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>() + column - 1
    };
    let count = |text: &str| text.matches('(').count();
    let old = &code[offset(&edit["start"])..offset(&edit["end"])];
    count(new) + count(rule.call) > count(old) + count(rule.replace)
}

fn round(language: &Language, rng: &mut Rng, counts: &mut Counts) -> Vec<String> {
    let (project, path) = (Project::plain(), format!("main.{}", language.extension));
    for (number, rule) in language.rules.iter().enumerate() {
        let repair = format!("[repair]\nsafety = 'safe'\nreplace = {:?}", rule.replace);
        let matcher = rule.matcher(language.name);
        project.rule(&format!("r{number}"), &format!("message = 'm'\n{matcher}\n{repair}"));
    }
    let old = program(language, rng);
    let report = project.write(&path, &old).check(&[]).exits(1).json();
    for finding in report["findings"].as_array().unwrap() {
        let number: usize = finding["rule"].as_str().unwrap()[1..].parse().unwrap();
        counts.tried += 1;
        counts.bracketed += usize::from(is_bracketed(finding, &language.rules[number], &old));
    }
    let report = project.run(&["fix", "--format", "json"]).json();
    counts.made += report["summary"]["repaired"].as_u64().unwrap() as usize;
    counts.refused += report["findings"].as_array().unwrap().len();

    let new = project.read(&path);
    let before = output(language, &project, &old).unwrap_or_else(|why| panic!("{old}\n{why}"));
    let after = match output(language, &project, &new) {
        Ok(after) => after,
        Err(why) => return vec![why],
    };
    assert_eq!([&before, &after].map(|lines| lines.lines().count()), [CASES_PER_PROGRAM; 2]);
    let case = |code: &str, number: usize| {
        let from = code.split_once(&format!("case{number}(")).unwrap().1;
        from.split("\n\n\n").next().unwrap().to_owned()
    };
    // A call evaluates all its arguments, and an operator may not.
    let lines =
        before.lines().zip(after.lines()).enumerate().filter(|(_, (was, _))| *was != "error");
    let differing = lines.inspect(|_| counts.compared += 1).filter(|(_, (was, is))| was != is);
    differing
        .map(|(at, (was, is))| {
            format!("{}\nprints {was}, and\n{}\nprints {is}", case(&old, at), case(&new, at))
        })
        .collect()
}

fn assert_repairs_keep_programs(language: &Language) {
    let (mut counts, mut faults) = (Counts::default(), Vec::new());
    for (seed, mut rng) in generated::seeds(1) {
        let found = round(language, &mut rng, &mut counts);
        faults.extend(found.into_iter().map(|fault| format!("seed {seed}: {fault}")));
    }
    println!("{}: {counts:?}, {} faults", language.name, faults.len());
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    // To refuse everything would pass too.
    assert!(counts.made * 5 > counts.tried * 4 && counts.bracketed > 0, "{counts:?}");
}

#[test]
#[ignore = "needs python3"]
fn python() {
    assert_repairs_keep_programs(&languages::PYTHON);
}

#[test]
#[ignore = "needs node"]
fn javascript() {
    assert_repairs_keep_programs(&languages::JAVASCRIPT);
}

/// The same programs, read by another grammar.
#[test]
#[ignore = "needs node"]
fn typescript() {
    assert_repairs_keep_programs(&Language {
        name: "typescript",
        extension: "ts",
        ..languages::JAVASCRIPT
    });
}

#[test]
#[ignore = "needs go"]
fn go() {
    assert_repairs_keep_programs(&languages::GO);
}

#[test]
#[ignore = "runs rustc"]
fn rust() {
    assert_repairs_keep_programs(&languages::RUST);
}
