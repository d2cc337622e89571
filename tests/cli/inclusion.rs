//! Which matchers are proved to include which, and that no proof is ever contradicted.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use crate::generated::{self, LANGUAGES, pick};
use crate::project::Project;

/// The positions of the pairs whose first rule is proved to be within the second. Each pair has a
/// folder of its own, and its second rule the higher severity, so that only this is asked.
fn proved(pairs: &[(String, String)]) -> BTreeSet<usize> {
    let project = Project::new();
    let rules = pairs.iter().enumerate().flat_map(|(number, (narrow, wide))| {
        let scope = format!("files = ['p{number}/**']");
        [format!("{scope}\nseverity = 'note'\n{narrow}"), format!("{scope}\n{wide}")]
    });
    generated::add_valid_rules(&project, &rules.collect::<Vec<_>>());
    let messages = project.check(&["--select", "gc/redundant"]).exits(0).messages();
    let number =
        |message: &String| message.split('`').nth(1).unwrap()[1..].parse::<usize>().unwrap();
    messages.iter().map(|message| number(message) / 2).collect()
}

#[track_caller]
fn assert_proofs(table: &str, cases: &[(&str, &str)], are_proved: bool) {
    let rule = |keys| format!("message = 'm'\n{table}\n{keys}");
    let pairs: Vec<_> = cases.iter().map(|(narrow, wide)| (rule(narrow), rule(wide))).collect();
    let all: Vec<_> = pairs.iter().flat_map(|pair| [pair.0.clone(), pair.1.clone()]).collect();
    assert_eq!(generated::add_valid_rules(&Project::new(), &all), all.len());
    let proved = proved(&pairs);
    let wrong = cases.iter().enumerate().filter(|(at, _)| proved.contains(at) != are_proved);
    assert_eq!(wrong.map(|pair| pair.1).collect::<Vec<_>>(), Vec::<&(&str, &str)>::new());
}

#[test]
fn text_inclusions_are_proved() {
    let cases = [
        (r"regex = 'console\.log\('", r"regex = 'console\.\w+\('"),
        (r"regex = '\bTODO\b'", r"regex = '\b(TODO|FIXME|XXX)\b'"),
        (r"regex = 'Whitelist'", r"regex = '(?i)(white|black)list'"),
        (r"regex = '^import pdb$'", r"regex = '\bi?pdb\b'"),
        (r"regex = 'AKIA[0-9A-Z]{16}'", r"regex = 'A[KS]IA\w{12,}'"),
        (r"regex = 'http://10\.\d+\.\d+'", r"regex = 'https?://\d'"),
        (r"regex = ' {2,}$'", r"regex = '[ \t]+$'"),
        (r"regex = 'sleep\(\s*\d+\s*\)'", r"regex = 'sleep\([^)]*\)'"),
        (r"regex = 'except:\n\s+pass'", r"regex = 'except\s*:'"),
        (r"regex = '\bcafé\b'", r"regex = '\bcaf\w\b'"),
        (r"regex = '(ab)+c'", r"regex = 'b(c|d)'"),
        ("regex = 'eval'\nunless = 'safe'", "regex = 'eval|exec'"),
        ("regex = 'eval'\nunless = 'safe|ok'", "regex = 'eval|exec'\nunless = 'is safe'"),
        ("regex = 'TODO'\nwithin = 'comments'", "regex = 'TODO|FIXME'"),
        ("regex = 'TODO:'\nwithin = 'comments'", "regex = 'TODO|FIXME'\nwithin = 'comments'"),
        (
            "regex = '@ts-ignore'\nwithin = 'comments'",
            "regex = '@ts-(ignore|nocheck)'\nwithin = ['comments', 'strings']",
        ),
        ("regex = 'Copyright'\nrequired = true", "regex = 'Copyright \\d+'\nrequired = true"),
    ];
    assert_proofs("[text]", &cases, true);
    assert_proofs("[text]", &cases.map(|(narrow, wide)| (wide, narrow)), false);
}

#[test]
fn near_inclusions_of_text_are_not() {
    let cases = [
        (r"regex = 'TODO'", r"regex = '\bTODO\b'"),
        (r"regex = '(?-u:\b)TODO(?-u:\b)'", r"regex = '\bTODO\b'"),
        (r"regex = 'v\d'", r"regex = 'v[0-9]'"),
        (r"regex = 'a\s+b'", r"regex = 'a.+b'"),
        (r"regex = '^use'", r"regex = '\Ause'"),
        ("regex = 'eval'", "regex = 'eval'\nunless = 'safe'"),
        ("regex = 'TODO now'\nwithin = 'comments'", "regex = 'TODO.*'\nwithin = 'comments'"),
        ("regex = 'x.*TODO'\nwithin = 'code'", "regex = 'TODO'\nwithin = 'code'"),
        ("regex = 'a'", "regex = 'a'\nrequired = true"),
    ];
    assert_proofs("[text]", &cases, false);
}

#[test]
fn syntax_inclusions_are_proved() {
    let cases = [
        ("rule.pattern = 'console.log($A)'", "rule.pattern = 'console.log($$$ARGS)'"),
        ("rule.pattern = 'console.log($$$)'", "rule.pattern = 'console.$METHOD($$$)'"),
        ("rule.pattern = '$A == $A'", "rule.pattern = '$X == $Y'"),
        ("rule.pattern = 'user == null'", "rule.pattern = '$X == null'"),
        ("rule.pattern = 'await eval($A)'", "rule.pattern = 'eval($$$)'"),
        ("rule.pattern = '$A as any'", "rule.kind = 'as_expression'"),
        ("rule.pattern = 'setTimeout($F, 0)'", "rule.pattern = 'setTimeout($F, $$$)'"),
        (
            "rule.pattern = 'alert($A)'",
            "rule.any = [{ pattern = 'confirm($A)' }, { pattern = 'alert($A)' }]",
        ),
        (
            "rule.any = [{ pattern = 'it.only($$$)' }, { pattern = 'test.only($$$)' }]",
            "rule.pattern = '$T.only($$$)'",
        ),
        (
            "rule = { pattern = 'f($A)', inside = { kind = 'for_statement', stopBy = 'end' } }",
            "rule.pattern = 'f($B)'",
        ),
        (
            "rule = { pattern = 'f()', inside.kind = 'arguments' }",
            "rule = { pattern = 'f()', inside = { kind = 'arguments', stopBy = 'end' } }",
        ),
        (
            "rule = { pattern = 'f()', not.inside = { kind = 'arguments', stopBy = 'end' } }",
            "rule = { pattern = 'f()', not.inside.kind = 'arguments' }",
        ),
        (
            "rule.pattern = 'console.warn($$$)'",
            "rule.pattern = 'console.$M($$$)'\nconstraints.M.regex = '^(log|warn)$'",
        ),
        (
            "rule.pattern = 'fs.$M($$$)'\nconstraints.M.regex = '^(read|write)FileSync$'",
            "rule.pattern = 'fs.$F($$$)'\nconstraints.F.regex = 'Sync$'",
        ),
        (
            "rule = { kind = 'identifier', regex = '^tmp[0-9]$' }",
            "rule = { kind = 'identifier', regex = '^tmp' }",
        ),
        (
            "rule.pattern = 'new Date(0)'",
            "rule.matches = 'date'\nutils.date.pattern = 'new Date($$$)'",
        ),
        (
            "rule.pattern = 'f(secret)'",
            "rule = { kind = 'call_expression', has = { regex = '^secret$', stopBy = 'end' } }",
        ),
    ];
    let table = "[syntax]\nlanguage = 'typescript'";
    assert_proofs(table, &cases, true);
    assert_proofs(table, &cases.map(|(narrow, wide)| (wide, narrow)), false);
    let others = [
        (
            "language = 'python'\nrule.pattern = 'run($C, shell=True)'",
            "language = 'python'\nrule.pattern = 'run($C, shell=$V)'",
        ),
        (
            "language = 'rust'\nrule.pattern = '$A.lock().unwrap()'",
            "language = 'rust'\nrule.pattern = '$X.unwrap()'",
        ),
        (
            "language = 'go'\nrule.pattern = 'fmt.Println($A)'",
            "language = 'go'\nrule.pattern = 'fmt.$F($$$)'",
        ),
        (
            "language = 'javascript'\nrule.pattern = 'f()'",
            "language = ['javascript', 'tsx']\nrule.pattern = 'f()'",
        ),
    ];
    assert_proofs("[syntax]", &others, true);
    assert_proofs("[syntax]", &others.map(|(narrow, wide)| (wide, narrow)), false);
}

#[test]
fn near_inclusions_of_syntax_are_not() {
    let cases = [
        ("rule.pattern = 'f($A, $B)'", "rule.pattern = 'f($X, $X)'"),
        ("rule.pattern = 'f($$$)'", "rule.pattern = 'f($A)'"),
        ("rule.pattern = { context = 'f($A)', strictness = 'cst' }", "rule.pattern = 'f($A)'"),
        ("rule.pattern = 'x => 1'", "rule.pattern = '$P => 1'"),
        ("rule.pattern = 'f($$$, g(1))'", "rule.pattern = 'f($$$, g($A))'"),
        (
            "rule.pattern = 'console.info($A)'",
            "rule.pattern = 'console.$M($A)'\nconstraints.M.regex = 'log'",
        ),
        (
            "rule.pattern = 'f(a, b)'",
            "rule.any = [{ pattern = 'f($A, $$$)' }, { pattern = 'f($_, $A)' }]\nconstraints.A.regex = 'b'",
        ),
        (
            "rule = { pattern = 'f($A)', inside.pattern = 'g($B)' }",
            "rule = { pattern = 'f($A)', inside.pattern = 'g($A)' }",
        ),
        (
            "rule = { pattern = 'f($A)', not.inside.pattern = 'g($A)' }",
            "rule = { pattern = 'f($A)', not.inside.pattern = 'g($B)' }",
        ),
    ];
    assert_proofs("[syntax]\nlanguage = 'typescript'", &cases, false);
}

fn atoms(rng: &mut Rng) -> Vec<String> {
    const ATOMS: &[&str] = &[
        "a", "a", "b", "b", "é", " ", r"\w", r"\W", r"\s", ".", "[ab]", "[^a]", "(a|b )", "(?i:A)",
        r"\n",
    ];
    const LOOKS: &[&str] = &[r"\b", r"\B", "^", "$", r"\A", r"\z", r"(?-u:\b)"];
    let atom = |_| match rng.u8(..6) {
        0 => pick(rng, LOOKS).to_owned(),
        _ => format!("{}{}", pick(rng, ATOMS), pick(rng, &["", "", "", "", "+", "?", "{2}"])),
    };
    (0..3).map(atom).collect()
}

/// What a `[text]` rule means, written again with the regex crate alone.
fn flags(regex: &Regex, unless: Option<&Regex>, text: &str) -> bool {
    regex.find_iter(text).any(|found| {
        let start = text[..found.start()].rfind('\n').map_or(0, |at| at + 1);
        let last = text.floor_char_boundary(found.end().saturating_sub(1)).max(found.start());
        let end = text[last..].find('\n').map_or(text.len(), |at| last + at);
        let is_past_the_end = found.start() == text.len() && text.ends_with('\n');
        !is_past_the_end && unless.is_none_or(|unless| !unless.is_match(&text[start..end]))
    })
}

#[test]
fn no_string_contradicts_a_proved_inclusion_of_regexes() {
    let mut texts = vec![String::new()];
    for at in 0.. {
        if texts[at].chars().count() == 5 {
            break;
        }
        texts.extend(['a', 'b', 'é', ' ', '\n'].map(|c| format!("{}{c}", texts[at])));
    }
    for (seed, mut rng) in generated::seeds(1) {
        let rng = &mut rng;
        let pair = |_| {
            let narrow = atoms(rng);
            let mut wide = narrow.clone();
            wide[rng.usize(..3)] = if rng.bool() { String::new() } else { atoms(rng).remove(0) };
            [narrow, wide].map(|parts| {
                (parts.concat(), (rng.u8(..4) == 0).then(|| pick(rng, &["b", "bb", "^ ", r"é\b"])))
            })
        };
        let pairs: Vec<_> = (0..200).map(pair).collect();
        let rule = |(regex, unless): &(String, Option<&str>)| {
            let text = json!({"regex": regex, "unless": Vec::from_iter(*unless)});
            toml::to_string(&json!({"message": "m", "text": text})).unwrap()
        };
        let proved =
            proved(&pairs.iter().map(|pair| (rule(&pair[0]), rule(&pair[1]))).collect::<Vec<_>>());
        assert!(proved.len() > 30 && proved.len() < 170, "seed {seed}: {}", proved.len());
        for pair in proved.into_iter().map(|at| &pairs[at]) {
            let build = |text: &str| RegexBuilder::new(text).multi_line(true).build().unwrap();
            let [narrow, wide] = pair.each_ref().map(|side| (build(&side.0), side.1.map(build)));
            let contradicts = |text: &&String| {
                flags(&narrow.0, narrow.1.as_ref(), text) && !flags(&wide.0, wide.1.as_ref(), text)
            };
            assert_eq!(texts.iter().find(contradicts), None, "seed {seed}: {pair:?}");
        }
    }
}

/// The rule with one part dropped, replaced or loosened, which may widen or narrow it.
fn mutate(value: &mut Value, donor: &Value, rng: &mut Rng) {
    match value {
        Value::Object(table) if !table.is_empty() => {
            let key = table.keys().nth(rng.usize(..table.len())).unwrap().clone();
            match rng.u8(..6) {
                0 if table.len() > 1 => drop(table.remove(&key)),
                1 if !table.contains_key("stopBy") && !table.contains_key("context") => {
                    *value = json!({"any": [donor, value.clone()]});
                }
                _ => mutate(&mut table[&key], donor, rng),
            }
        }
        Value::Array(items) => {
            let at = rng.usize(..items.len());
            mutate(&mut items[at], donor, rng);
        }
        Value::String(text) if text == "neighbor" => *text = "end".to_owned(),
        Value::String(text) => {
            let words: Vec<_> =
                Regex::new(r"\$*\w+").unwrap().find_iter(text).map(|word| word.range()).collect();
            if let Some(word) = rng.choice(words) {
                text.replace_range(word, pick(rng, &["$A", "$Z", "$Z", "$_", "$$$", "$$Y"]));
            }
        }
        _ => {}
    }
}

#[test]
fn no_program_contradicts_a_proved_inclusion_of_syntax() {
    for (seed, mut rng) in generated::seeds(2) {
        let rng = &mut rng;
        let language = &LANGUAGES[seed as usize % LANGUAGES.len()];
        let pair = |_| {
            let mut rule =
                || toml::from_str::<Value>(&generated::syntax_rule(language, rng)).unwrap();
            let (first, donor) = (rule(), rule());
            let mut second = first.clone();
            if let Some(rule) = second["syntax"].get_mut("rule") {
                mutate(
                    rule,
                    donor["syntax"].get("rule").unwrap_or(&json!({"kind": "identifier"})),
                    rng,
                );
            }
            let [first, second] = [first, second].map(|rule| toml::to_string(&rule).unwrap());
            if rng.u8(..4) == 0 { (second, first) } else { (first, second) }
        };
        let pairs: Vec<_> = (0..300).map(pair).filter(|pair| pair.0 != pair.1).collect();
        let proved = proved(&pairs);
        let project = Project::new();
        for &at in &proved {
            project.rule(&format!("n{at}"), &pairs[at].0).rule(&format!("w{at}"), &pairs[at].1);
        }
        for number in 0..20 {
            project.write(format!("f{number}.{}", language.extension), language.program(rng));
        }
        let json = project.check(&["--select", "n*,w*"]).json();
        let mut by_rule: HashMap<_, Vec<_>> = HashMap::new();
        for finding in json["findings"].as_array().unwrap() {
            let at = |end: &str| ["line", "column"].map(|key| finding[end][key].as_u64());
            let rule = finding["rule"].as_str().unwrap().to_owned();
            by_rule.entry(rule).or_default().push((&finding["path"], at("start"), at("end")));
        }
        let tried: Vec<_> =
            proved.iter().filter(|at| by_rule.contains_key(&format!("n{at}"))).collect();
        assert!(tried.len() > 10, "seed {seed}: {}", tried.len());
        for at in tried {
            let wide = by_rule.get(&format!("w{at}")).cloned().unwrap_or_default();
            for (path, start, end) in &by_rule[&format!("n{at}")] {
                let is_covered = wide
                    .iter()
                    .any(|place| place.0 == *path && place.1 >= *start && place.2 <= *end);
                let code = project.read(path.as_str().unwrap());
                assert!(
                    is_covered,
                    "seed {seed} at {start:?}:\n{}\n{}\n{code}",
                    pairs[*at].0, pairs[*at].1
                );
            }
        }
    }
}
