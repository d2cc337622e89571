//! A retirement to a tool that rests on someone's word.

use super::owner;
use super::retirer::{Refused, Retirer, is_named};
use crate::rule::{Remark, Retirement, Rule, Successor};
use crate::source::words;

impl Retirer<'_> {
    /// The record of a retirement to a tool for which someone vouches. `named` is `TOOL` or `TOOL:CHECK`;
    /// without it, the rule or the repository must leave one choice.
    pub(crate) fn on_word(
        &self,
        rule: &Rule,
        named: Option<&str>,
        reason: &str,
    ) -> Result<Retirement, Refused> {
        let refusal = |reason: String| Refused { reasons: vec![reason], ..Refused::default() };
        if !rule.takes_allows {
            return Err(refusal(owner::REFUSES_ALLOWS.to_owned()));
        }
        let (name, check) = named.map(|named| named.split_once(':').unwrap_or((named, ""))).unzip();
        let files = self.context.files_of(rule);
        let mut setups = self.candidates(rule, &files);
        let known: Vec<_> = self.tools.all().iter().map(|setup| setup.tool.name.as_str()).collect();
        if let Some(name) = name {
            let Some(setup) = self.tools.named(name) else {
                let help = words::suggest(name, known);
                return Err(refusal(format!("`{name}` is no known tool. {help}")));
            };
            setups = vec![setup];
        } else if setups.iter().any(|setup| is_named(rule, setup)) {
            setups.retain(|setup| is_named(rule, setup));
        }
        let [setup] = setups[..] else {
            return Err(refusal(format!(
                "Name its owner with --to TOOL[:CHECK]. The tools are {}.",
                known.join(", ")
            )));
        };
        let name = setup.tool.name.clone();
        let declared = rule.owners.iter().filter(|owner| owner.tool.eq_ignore_ascii_case(&name));
        let recorded = rule
            .tombstone()
            .map(|record| &record.successor)
            .filter(|old| old.tool() == Some(&name));
        let checks = match (check.filter(|check| !check.is_empty()), recorded) {
            (Some(check), _) => vec![check.to_owned()],
            (None, Some(old)) => old.checks().to_vec(),
            (None, None) => declared.map(|owner| owner.check.clone()).collect(),
        };
        let gaps = setup.gaps(&files).into_iter().chain(setup.blind_spot(&files));
        let warnings = gaps.map(|gap| Remark::warning(&gap)).collect();
        let record = self.to_tool(setup, rule, Successor::Tool { name, checks }, warnings)?;
        Ok(Retirement { word: Some(reason.to_owned()), ..record })
    }
}
