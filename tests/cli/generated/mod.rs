//! Seeded generators of code and rules, for property tests.

mod code;
mod modules;
mod rules;

pub(crate) use code::{LANGUAGES, Language};
use fastrand::Rng;
pub(crate) use modules::{MODULAR, MODULES, Modular};
pub(crate) use rules::{syntax_rule, text_rule};

use crate::project::Project;

/// `GOLDSWEEP_SEEDS=200` searches further than the quick default.
pub(crate) fn seeds(default: u64) -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("GOLDSWEEP_SEEDS").map_or(default, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Rng::with_seed(seed)))
}

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Adds the rules that load, as `r0`, `r1`, …, and returns how many those are. Chance also writes
/// rules that can match nothing, and goldsweep refuses them.
pub(crate) fn add_valid_rules(project: &Project, rules: &[String]) -> usize {
    for (number, rule) in rules.iter().enumerate() {
        project.rule(&format!("r{number}"), rule);
    }
    let errors = project.run(&["rules"]).stderr;
    let paths = (0..rules.len()).map(|number| format!(".goldsweep/rules/r{number}.toml"));
    let refused = paths.filter(|path| errors.contains(path)).inspect(|path| {
        project.remove(path);
    });
    rules.len() - refused.count()
}
