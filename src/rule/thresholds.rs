//! `[coach]` in the config. The names and defaults are Orchestra's.

use crate::parse::data::Value;
use crate::parse::fields::Field;

const KEYS: &[&str] = &[
    "retro_findings",
    "retro_runs",
    "recurring",
    "rework_phases",
    "evaluate_runs",
    "clean_phases",
    "skill_growth",
    "max_proposals",
];

pub(crate) struct Thresholds {
    pub(crate) retro_findings: usize,
    pub(crate) retro_runs: usize,
    pub(crate) recurring: usize,
    pub(crate) rework_phases: usize,
    pub(crate) evaluate_runs: usize,
    pub(crate) clean_phases: usize,
    /// A fraction: 0.25 is a quarter more lines.
    pub(crate) skill_growth: f64,
    pub(crate) max_proposals: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            retro_findings: 20,
            retro_runs: 3,
            recurring: 3,
            rework_phases: 2,
            evaluate_runs: 3,
            clean_phases: 5,
            skill_growth: 0.25,
            max_proposals: 3,
        }
    }
}

impl Thresholds {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let (table, default) = (field.table(KEYS)?, Self::default());
        let count = |key, default| table.read(key, read_count).unwrap_or(default);
        Some(Self {
            retro_findings: count("retro_findings", default.retro_findings),
            retro_runs: count("retro_runs", default.retro_runs),
            recurring: count("recurring", default.recurring),
            rework_phases: count("rework_phases", default.rework_phases),
            evaluate_runs: count("evaluate_runs", default.evaluate_runs),
            clean_phases: count("clean_phases", default.clean_phases),
            skill_growth: table.read("skill_growth", read_fraction).unwrap_or(default.skill_growth),
            max_proposals: count("max_proposals", default.max_proposals),
        })
    }
}

fn read_count(field: Field<'_>) -> Option<usize> {
    match field.number()? {
        0 => field.error(format!("`{}` cannot be 0", field.key), "Write 1 or more."),
        count => Some(usize::try_from(count).unwrap_or(usize::MAX)),
    }
}

fn read_fraction(field: Field<'_>) -> Option<f64> {
    let number = match &field.node.value {
        Value::Number(number) => number.as_f64().filter(|value| *value >= 0.0),
        _ => None,
    };
    number.or_else(|| {
        field.error(
            format!("`{}` must be a fraction, zero or more", field.key),
            "Write 0.25 for 25%.",
        )
    })
}
