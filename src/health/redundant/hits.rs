//! What is said of a rule that something else may cover.

use crate::finding::{Evidence, Severity, Strength};
use crate::health::context::Context;
use crate::health::inclusion::{Gap, Profile};
use crate::health::review::{RuleHit, line_of};
use crate::matcher::{Hit, Identity};
use crate::rule::Rule;
use crate::source::words;

pub(crate) fn proved(rule: &Rule, owner: &Rule) -> RuleHit {
    let message = format!(
        "`{0}` is redundant (proved): `{1}` covers it. Run `goldsweep retire {0}`.",
        rule.id, owner.id
    );
    hit(rule, Strength::Proved, message, proof_by(rule, owner))
}

pub(crate) fn undecided(rule: &Rule, other: &Rule) -> RuleHit {
    let message = format!("Whether `{}` covers `{}` is unknown.", other.id, rule.id);
    hit(rule, Strength::Unknown, message, vec![about(other, &Gap::TooLarge.describe())])
}

pub(crate) fn proof_by(rule: &Rule, owner: &Rule) -> Vec<Evidence> {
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

pub(crate) fn observed(context: &Context<'_>, rule: &Rule, other: &Rule) -> RuleHit {
    let [narrow, wide] = [rule, other].map(|compared| Profile::of(compared, context.gate.today));
    let count = words::count(context.found(rule).reported.len(), "finding");
    let mut evidence = vec![about(other, &format!("reports at this rule's {count} today"))];
    evidence.extend(narrow.is_within(&wide).err().map(|gap| about(other, &gap.describe())));
    let message = format!(
        "`{}` may be redundant (observed): `{}` finds all that it finds today.",
        rule.id, other.id
    );
    hit(rule, Strength::Observed, message, evidence)
}

fn about(rule: &Rule, fact: &str) -> Evidence {
    Evidence {
        message: format!("`{}` {fact}.", rule.id),
        path: rule.file.path.as_ref().map(ToString::to_string),
        line: None,
    }
}

pub(crate) fn hit(
    rule: &Rule,
    strength: Strength,
    message: String,
    evidence: Vec<Evidence>,
) -> RuleHit {
    let hit = Hit {
        message: Some(message),
        identity: Identity::Text(format!("{} {}", rule.id, strength.name())),
        ceiling: (strength < Strength::Tested).then_some(Severity::Note),
        evidence,
        ..Hit::at(line_of(rule, &rule.table))
    };
    RuleHit::on(rule, hit).with_strength(Some(strength))
}
