//! A candidate's score from 0 to 1, with the reason for each part of it.

use serde::Serialize;

use crate::finding::Severity;
use crate::source::words::count;

/// The share of the way to 1 that a hot spot adds.
const HOT_LIFT: f64 = 0.25;
const PER_REJECTION: f64 = 0.5;
const PER_FALSE_ALARM: f64 = 0.8;
/// More would round every score of a rule to 0, and lose their order.
const MAX_COUNTED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Risk {
    /// Every repair is one that its rule calls safe.
    Low,
    Medium,
    /// It needs judgment.
    High,
}

/// What the ledger says about a candidate.
#[derive(Clone, Default)]
pub(super) struct Standing {
    /// Its file with the most recent findings, and their number.
    pub(super) hot_spot: Option<(usize, String)>,
    pub(super) rejections: usize,
    pub(super) false_alarms: usize,
}

impl Standing {
    fn adjust(&self, mut score: f64, reasons: &mut Vec<String>) -> f64 {
        if let Some((findings, path)) = &self.hot_spot {
            let lift = (1.0 - score) * HOT_LIFT;
            reasons.push(format!(
                "+{lift:.2} a hot spot: the ledger has {findings} recent findings in {path}"
            ));
            score += lift;
        }
        for (number, factor, noun) in [
            (self.rejections, PER_REJECTION, "rejected pull request"),
            (self.false_alarms, PER_FALSE_ALARM, "false alarm"),
        ] {
            let factor = factor.powi(number.min(MAX_COUNTED) as i32);
            reasons.extend((number > 0).then(|| {
                format!("×{factor:.2} the ledger has {} of this rule", count(number, noun))
            }));
            score *= factor;
        }
        score
    }
}

pub(super) struct Factors<'a> {
    /// Among the findings of rules that are not on trial.
    pub(super) gravest: Option<Severity>,
    pub(super) risk: Risk,
    pub(super) findings: usize,
    pub(super) is_verified: bool,
    pub(super) standing: &'a Standing,
    /// Each one in the candidate's category halves the score.
    pub(super) failures: usize,
}

impl Factors<'_> {
    pub(super) fn score(&self) -> (f64, Vec<String>) {
        let Self { findings, failures, .. } = *self;
        let number = count(findings, "finding");
        let terms = [
            match self.gravest {
                Some(Severity::Error) => (0.35, "errors"),
                Some(Severity::Warning) => (0.2, "warnings"),
                _ => (0.05, "nothing that fails a run"),
            },
            match self.risk {
                Risk::Low => (0.4, "a safe repair"),
                Risk::Medium => (0.25, "a repair that needs review"),
                Risk::High => (0.0, "no mechanical repair"),
            },
            (0.15 * findings as f64 / (findings as f64 + 5.0), &number),
            if self.is_verified { (0.1, "verified") } else { (0.0, "not verified") },
        ];
        let mut reasons: Vec<_> =
            terms.iter().map(|(points, why)| format!("+{points:.2} {why}")).collect();
        let score =
            self.standing.adjust(terms.iter().map(|(points, _)| points).sum(), &mut reasons);
        let score = score * 0.5_f64.powi(failures.min(8) as i32);
        if failures > 0 {
            reasons
                .push(format!("halved for each of {} in its category", count(failures, "failure")));
        }
        ((score * 1000.0).round() / 1000.0, reasons)
    }
}

#[cfg(test)]
mod tests {
    use super::{Factors, Risk, Standing};
    use crate::finding::Severity;

    #[test]
    fn each_factor_moves_the_score_as_documented() {
        let none = Standing::default();
        let hot = Standing { hot_spot: Some((2, "a.ts".to_owned())), ..none.clone() };
        let [rejected, often_rejected] =
            [1, 50].map(|rejections| Standing { rejections, ..none.clone() });
        let disputed = Standing { false_alarms: 1, ..none.clone() };
        let usual = Factors {
            gravest: Some(Severity::Error),
            risk: Risk::Low,
            findings: 10,
            is_verified: false,
            standing: &none,
            failures: 0,
        };
        for (factors, score, reason) in [
            (Factors { ..usual }, 0.85, "+0.35 errors"),
            (Factors { gravest: Some(Severity::Warning), ..usual }, 0.7, "+0.20 warnings"),
            (Factors { gravest: None, ..usual }, 0.55, "+0.05 nothing that fails a run"),
            (Factors { risk: Risk::Medium, ..usual }, 0.7, "+0.25 a repair that needs review"),
            (Factors { risk: Risk::High, ..usual }, 0.45, "+0.00 no mechanical repair"),
            (Factors { findings: 1, ..usual }, 0.775, "1 finding"),
            (Factors { findings: 1 << 30, is_verified: true, ..usual }, 1.0, "+0.10 verified"),
            (Factors { failures: 1, ..usual }, 0.425, "halved for each of 1 failure"),
            (Factors { failures: usize::MAX, ..usual }, 0.003, "halved"),
            (Factors { standing: &hot, risk: Risk::Medium, ..usual }, 0.775, "a hot spot"),
            (Factors { standing: &rejected, ..usual }, 0.425, "×0.50"),
            (Factors { standing: &often_rejected, ..usual }, 0.106, "50 rejected pull requests"),
            (Factors { standing: &disputed, ..usual }, 0.68, "×0.80"),
        ] {
            let (actual, reasons) = factors.score();
            assert!((actual - score).abs() < 1e-9, "{reason}: {actual}");
            assert!(reasons.iter().any(|line| line.contains(reason)), "{reasons:?}");
        }
    }
}
