//! The findings that a rule has answered since, so that nothing is proposed for them again.

use serde::Serialize;

use super::topic::{self, Topic};
use super::{Coach, as_ids};
use crate::ledger::Event;
use crate::rule::{Rule, Status};
use crate::source::words::has_word;

#[derive(Serialize)]
pub(super) struct CarriedOut<'a> {
    pub(super) rule: &'a str,
    pub(super) how: &'static str,
    #[serde(serialize_with = "as_ids")]
    pub(super) evidence: Vec<&'a Event>,
}

impl<'a> Coach<'a> {
    pub(super) fn carried_out(&self) -> Vec<CarriedOut<'a>> {
        let mut all: Vec<CarriedOut<'a>> = Vec::new();
        let rules = self.rules.iter().filter(|rule| rule.status != Status::Retired);
        let rules: Vec<_> = rules.map(|rule| (rule, rule.stored_matcher())).collect();
        for finding in self.recent_of("finding") {
            let answer = |(rule, matcher): &(&'a Rule, String)| {
                Some((rule.id.as_str(), self.answer(rule, matcher, finding)?))
            };
            let Some((rule, how)) = rules.iter().find_map(answer) else { continue };
            match all.iter_mut().find(|known| (known.rule, known.how) == (rule, how)) {
                Some(known) => known.evidence.push(finding),
                None => all.push(CarriedOut { rule, how, evidence: vec![finding] }),
            }
        }
        all
    }

    fn answer(&self, rule: &Rule, matcher: &str, finding: &Event) -> Option<&'static str> {
        if let Some(id) = finding.text("rule") {
            return (rule.answers_to(id) && !rule.is_named_in(finding))
                .then_some("was changed after");
        }
        if !finding.id().is_empty() && rule.provenance.iter().any(|it| has_word(it, finding.id())) {
            return Some("cites");
        }
        let names_it = |code: &str| has_word(&matcher.replace('\\', ""), code);
        let is_about_it = !rule.file.is_built_in
            && matches!(Topic::of(finding), Topic::Code { .. } | Topic::Guidance { .. })
            && topic::code_of(finding).is_some_and(names_it);
        // What was found after the promotion got past the rule.
        let is_promotion = |event: &Event| {
            event.kind() == "promotion" && event.text("rule").is_some_and(|id| rule.answers_to(id))
        };
        (is_about_it && !self.around(finding).0.iter().any(is_promotion))
            .then_some("matches the code of")
    }
}
