//! In embedded code and macros too, the prefilter and the cache change no result.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::embedded::notebook;
use crate::generated::{self, LANGUAGES, Language, pick};
use crate::project::Project;

const HOSTS: &[(&str, &str)] = &[
    ("javascript", "svelte"),
    ("javascript", "html"),
    ("typescript", "vue"),
    ("tsx", "astro"),
    ("python", "ipynb"),
    ("python", "cgi"),
    ("rust", "rs"),
];

fn embed(language: &Language, extension: &str, rng: &mut Rng) -> String {
    let [a, b] = [(); 2].map(|()| language.program(rng));
    let c = pick(rng, &["foo(x)", "log.bar(foo, 1)", "x + Foo", "foo(", "/* foo */"]);
    match extension {
        "svelte" => format!("{{{c}}}{{x}}<script>{a}</script><p a={{{c}}}/><script>{b}</script>"),
        "html" => format!("<p>foo(x)</p><script>{a}</script><script>{b}</script>"),
        "vue" => format!(
            "<script lang='ts'>{a}</script><template><p @a='{c}' :b='{c}'>é{{{{{c}}}}}</p></template>"
        ),
        "astro" => {
            format!("---\n{a}\n---\n<p>{{{c}}}</p>{{x && <i>{{{c}}}<br></i><script>{c}</script>}}")
        }
        "cgi" => format!("#!/usr/bin/env python3\n{a}"),
        "rs" => format!(
            "{a}\nfn g() {{ m!({c}, n![{c}]); }}\nm! {{ n! {{ {b} }} }}\nm! {{ if #[a] {{ {b} }} <a b=foo(x) /> }}"
        ),
        _ => {
            // Any letter may be saved as an escape.
            let saved = notebook("python", &[&a, "!foo bar\n%time foo(x)", c, &b]);
            let letter = pick(rng, &['o', 'ö', 'g', '(']);
            saved.replace(letter, &format!("\\u{:04x}", letter as u32))
        }
    }
}

fn assert_runs_agree(name: &str, extension: &str) {
    let language = LANGUAGES.iter().find(|language| language.name == name).unwrap();
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::plain();
        let rule = |number| match number % 8 {
            0 => generated::text_rule(&mut rng),
            _ => generated::syntax_rule(language, &mut rng),
        };
        let valid = generated::add_valid_rules(&project, &(0..80).map(rule).collect::<Vec<_>>());
        for round in 0..2 {
            for number in (0..24).step_by(1 + 2 * round) {
                project
                    .write(format!("f{number}.{extension}"), embed(language, extension, &mut rng));
            }
            let reference = project.check(&["--no-prefilter"]).exits(1);
            let expected = BTreeSet::from_iter(reference.findings());
            for args in [&["--no-cache"][..], &[], &[]] {
                let run = project.check(args);
                let found = BTreeSet::from_iter(run.findings());
                if let Some(finding) = found.symmetric_difference(&expected).next() {
                    let (place, rule) = finding.split_once(' ').unwrap();
                    panic!(
                        "seed {seed}, {args:?}: {finding} (found: {})\n{}\n{}",
                        found.contains(finding),
                        project.read(&format!(".goldsweep/rules/{rule}.toml")),
                        project.read(place.split(':').next().unwrap())
                    );
                }
                assert!(run.stdout == reference.stdout, "seed {seed}, {extension}, {args:?}");
            }
            // Runs that found nothing would agree too.
            let matching: BTreeSet<_> =
                expected.iter().filter_map(|finding| finding.split(' ').nth(1)).collect();
            assert!(matching.len() > valid / 5, "{extension}: {} of {valid}", matching.len());
        }
    }
}

#[test]
fn filtered_equals_unfiltered_and_cached_equals_cold() {
    std::thread::scope(|scope| {
        for (name, extension) in HOSTS {
            scope.spawn(|| assert_runs_agree(name, extension));
        }
    });
}
