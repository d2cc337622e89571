//! Rules that something stronger already enforces.

mod by_tool;

use crate::finding::{Evidence, Finding, Severity, Strength};
use crate::health::inclusion::{Gap, Profile};
use crate::health::redundant::by_rule;
use crate::health::redundant::observed::{self, Sightings};
use crate::health::{Context, RuleHit, line_of};
use crate::matcher::{Hit, Identity};
use crate::rule::Rule;
use crate::source::words;

pub(super) const CHECK: &str = "redundant";

pub(super) fn review(context: &Context<'_>) -> Vec<RuleHit> {
    if !context.own_rules().any(|rule| context.is_wanted(rule)) {
        return Vec::new();
    }
    let (set, gate) = (context.set, context.gate);
    let mut covers = by_rule::covers(set, gate.today, gate.options.cache);
    let pair = |(narrow, wide): (&String, &String)| Some((set.get(narrow)?, set.get(wide)?));
    covers.proved.retain(|narrow, wide| {
        pair((narrow, wide))
            .is_some_and(|(rule, owner)| allowed_away(context, rule, owner).is_none())
    });
    let proved = covers.proved.iter().filter_map(pair).map(|(rule, owner)| {
        if let Some(proposing) = &context.collector.proposing {
            proposing.note(rule, super::retirer::to_rule(context, rule, owner));
        }
        let message = format!(
            "`{0}` is redundant (proved): `{1}` covers it. Run `goldsweep retire {0}`.",
            rule.id, owner.id
        );
        flag(rule, Strength::Proved, message, proof_by(rule, owner))
    });
    let mut flags: Vec<_> = proved.collect();
    if context.is_audit || context.collector.proposing.is_some() {
        let open = context.own_rules().filter(|it| !covers.proved.contains_key(&it.id));
        flags.extend(open.filter_map(|rule| by_tool::review(context, rule)));
    }
    if context.is_audit {
        for (rule, other) in observed::pairs(context, &covers.proved) {
            flags.push(observation(context, rule, other));
        }
        flags.extend(covers.undecided.iter().filter_map(pair).map(|(rule, other)| {
            let message = format!("Whether `{}` covers `{}` is unknown.", other.id, rule.id);
            flag(rule, Strength::Unknown, message, vec![about(other, &Gap::TooLarge.describe())])
        }));
    }
    // The strongest claim about a rule is the one that stands.
    flags.sort_by(|a, b| (&a.about, b.strength).cmp(&(&b.about, a.strength)));
    flags.dedup_by(|a, b| a.about == b.about);
    flags
}

/// The file and line of a place where an inline allow silences `owner`, and not `rule`.
pub(super) fn allowed_away<'a>(
    context: &'a Context<'_>,
    rule: &Rule,
    owner: &Rule,
) -> Option<(&'a str, usize)> {
    let finding = allowed_finding(context, rule, owner);
    let location = finding.map(|it| (it.path.as_str(), it.location.start.line));
    location.or_else(|| context.file_allows().of_owner(rule, owner))
}

fn allowed_finding<'a>(context: &Context<'a>, rule: &Rule, owner: &Rule) -> Option<&'a Finding> {
    let allowed = &context.found(owner).suppressed;
    let reported = &context.found(rule).reported;
    if allowed.is_empty() || reported.is_empty() {
        return None;
    }
    let [allowed, shown] =
        [allowed, &context.found(owner).reported].map(|it| Sightings::of(it.iter().copied()));
    reported
        .iter()
        .copied()
        .find(|it| allowed.misses(&[it]).is_none() && shown.misses(&[it]).is_some())
}

pub(super) fn proof_by(rule: &Rule, owner: &Rule) -> Vec<Evidence> {
    let mut evidence = vec![
        about(
            owner,
            "applies to every file that this rule does, at no lower severity and with no wider exemptions",
        ),
        Evidence::new(format!("Proved: {}.", Profile::method(rule))),
    ];
    if rule.repair.replace.is_some() && owner.repair.replace.is_none() {
        evidence.push(about(owner, "has no repair, so this rule's would be lost"));
    }
    evidence
}

fn observation(context: &Context<'_>, rule: &Rule, other: &Rule) -> RuleHit {
    let [narrow, wide] = [rule, other].map(|it| Profile::of(it, context.gate.today));
    let count = words::count(context.found(rule).reported.len(), "finding");
    let mut evidence = vec![about(other, &format!("reports at this rule's {count} today"))];
    evidence.extend(narrow.is_within(&wide).err().map(|gap| about(other, &gap.describe())));
    let message = format!(
        "`{}` may be redundant (observed): `{}` finds all that it finds today.",
        rule.id, other.id
    );
    flag(rule, Strength::Observed, message, evidence)
}

fn about(rule: &Rule, fact: &str) -> Evidence {
    Evidence {
        message: format!("`{}` {fact}.", rule.id),
        path: rule.file.path.as_ref().map(ToString::to_string),
        line: None,
    }
}

fn flag(rule: &Rule, strength: Strength, message: String, evidence: Vec<Evidence>) -> RuleHit {
    let hit = Hit {
        message: Some(message),
        identity: Identity::Text(format!("{} {}", rule.id, strength.name())),
        ceiling: (strength != Strength::Proved).then_some(Severity::Note),
        evidence,
        ..Hit::at(line_of(rule, &rule.table))
    };
    RuleHit { strength: Some(strength), ..RuleHit::on(rule, hit) }
}
