//! Plain signs that a rule does less than it seems to.

use super::context::Context;
use super::review::{Review, RuleHit, line_of};
use crate::finding::Finding;
use crate::matcher::Hit;
use crate::rule::Rule;
use crate::source::words;

pub(crate) const UNTESTED: &str = "untested";
pub(crate) const NOISY: &str = "noisy";
/// A rule that is kept has no findings left, so a few exceptions always outnumber them.
const MIN_EXCEPTIONS: usize = 5;

fn hit(rule: &Rule, key: &str, message: String) -> RuleHit {
    let identity = crate::matcher::Identity::Text(rule.id.clone());
    RuleHit::on(rule, Hit { message: Some(message), identity, ..Hit::at(line_of(rule, key)) })
}

/// Examples are optional, so a plain `check` does not ask for them.
pub(crate) fn untested(context: &Context<'_>) -> Review {
    let judge = |rule: &Rule| {
        let has = |is_bad| rule.examples.iter().any(|example| example.is_bad == is_bad);
        let lack = match (has(true), has(false)) {
            (true, true) => return None,
            (false, false) => "no examples, so nothing shows that it works",
            (false, true) => "no bad example, so nothing shows that it can find anything",
            (true, false) => "no good example, so nothing shows what it leaves alone",
        };
        Some(hit(rule, "message", format!("`{}` has {lack}.", rule.id)))
    };
    context
        .written_rules()
        .filter(|rule| context.is_thorough(UNTESTED) && rule.table != "builtin")
        .filter_map(judge)
        .collect::<Vec<_>>()
        .into()
}

pub(crate) fn noisy(context: &Context<'_>) -> Review {
    let judge = |rule: &Rule| {
        let found = context.found(rule);
        let is_exempt = |finding: &&&Finding| {
            rule.exemptions.iter().any(|exemption| finding.is_under(&exemption.files))
        };
        // An exemption is one decision, however much it covers.
        let exceptions = found.suppressed.iter().filter(|finding| !is_exempt(finding)).count()
            + rule.exemptions.len();
        let (suppressed, reported) = (found.suppressed.len(), found.reported.len());
        (exceptions.min(suppressed) >= MIN_EXCEPTIONS && suppressed > reported).then(|| {
            let all = words::count(suppressed + reported, "finding");
            hit(
                rule,
                "message",
                format!("{suppressed} of the {all} of `{}` are allowed or exempt.", rule.id),
            )
        })
    };
    let is_full = context.gate.options.paths.is_none() && context.gate.options.focus.is_none();
    context.own_rules().filter(|_| is_full).filter_map(judge).collect::<Vec<_>>().into()
}
