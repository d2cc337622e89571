//! Candidates that retire a rule. They are always drafts: people decide on policy.

use std::collections::BTreeMap;

use super::Planner;
use super::candidate::{Candidate, Caveat, id_part};
use super::claim::Claim;
use super::priority::Risk;
use crate::finding::Finding;
use crate::repair::{self, Rewrite};
use crate::repo::{Answer, Unknown};
use crate::retire;
use crate::rule::{Remark, Retirement, Rule, Successor};
use crate::source::short_hash;
use crate::tree::limits;

const TO_RULE: &str = "retirement";
/// Apart, since only a run that asked the tools can say that such a proposal no longer holds.
pub(super) const TO_TOOL: &str = "retirement-to-tool";
const TESTED: &str = "The tool was tested, which is no proof. The rule runs again if a violation reaches \
    the default branch.";

impl Planner<'_> {
    pub(super) fn retirements(
        &self,
        is_held: &dyn Fn(&Rule, &Finding) -> bool,
    ) -> Vec<Answer<Option<Candidate>>> {
        let proposals = self.proposals.all.iter().filter_map(|(rule, record, finding)| {
            let check =
                self.gate.set.get(&finding.rule).filter(|check| !is_held(check, finding))?;
            Some(self.retirement(check, rule, record, finding))
        });
        proposals.collect()
    }

    fn retirement(
        &self,
        check: &Rule,
        rule: &Rule,
        record: &Retirement,
        finding: &Finding,
    ) -> Answer<Option<Candidate>> {
        let (tree, prefix) = (self.repairer.tree, self.root.prefix());
        // A rule from outside the repository has no file to edit.
        let Some(entry) = rule.file.path.as_ref().and_then(|path| tree.get(path)) else {
            return Ok(None);
        };
        let left =
            |why: &str| Unknown::at(&entry.path, format!("its retirement is not proposed: {why}"));
        let old = self.read(entry, limits::RULE_FILE)?;
        let new =
            retire::rewrite(rule, record, &old).ok_or_else(|| left("the file cannot be edited"))?;
        let files = BTreeMap::from([(entry.path.clone(), Rewrite::new(old, new))]);
        if files.iter().any(|(path, rewrite)| repair::shows_credential(path, rewrite)) {
            return Err(left("the patch would show a credential"));
        }
        let id = format!(
            "retire-{}-{}",
            id_part(&rule.id),
            short_hash(format!("{prefix}\0{}", rule.id), 10)
        );
        let mut candidate = Candidate::new(id, check, vec![finding.clone()]);
        candidate.title =
            format!("Retire {} to {}", rule.id, record.successor.describe().replace('`', ""));
        candidate.category =
            if record.successor.tool().is_some() { TO_TOOL } else { TO_RULE }.to_owned();
        candidate.owner.clone_from(&rule.team);
        let flag = if record.successor.tool().is_some() { " --run-commands" } else { "" };
        candidate.execution_plan.done_when = format!("goldsweep retire {}{flag}", rule.id);
        let (warnings, proof): (Vec<_>, Vec<_>) =
            record.evidence.iter().partition(|remark| remark.is_warning());
        let [warnings, proof] = [warnings, proof].map(texts);
        candidate.proof = proof;
        let verb = if record.successor.tool().is_some() { "tests" } else { "proves" };
        let label = format!(
            "The gate counts a retirement as a weakened policy unless its own run {verb} it again. A reviewer who agrees adds the label `policy-change`."
        );
        let trial = record.successor.tool().map(|_| TESTED.to_owned());
        candidate.unproved =
            warnings.into_iter().chain(trial).chain([label]).map(Caveat::Stated).collect();
        let (checks, deleted) = match record.successor.clone() {
            Successor::Tool { checks, .. } => (checks, Vec::new()),
            Successor::Build { symbols, .. } => (Vec::new(), symbols),
            Successor::Rule(_) | Successor::Obsolete(_) => Default::default(),
        };
        candidate.retirement = record.successor.tool().map(|tool| Claim {
            rule: rule.id.clone(),
            tool: tool.to_owned(),
            checks,
            deleted,
            evidence: texts(&record.evidence),
        });
        // The date is no reason to push the same proposal again each night.
        let lasting = format!("{} {}", rule.digest, record.identity());
        Ok(Some(Candidate {
            patch_hash: Some(short_hash(lasting, 16)),
            ..candidate.with_patch(files, &self.patcher, Risk::Medium)
        }))
    }
}

fn texts<'a>(remarks: impl IntoIterator<Item = &'a Remark>) -> Vec<String> {
    remarks.into_iter().map(|remark| remark.text.clone()).collect()
}
