//! Compares two whole rules: their severity, their scope and their matchers.

use jiff::civil::Date;

use super::proof::{Gap, Proof};
use super::scope::Reach;
use super::shape::Formula;
use super::syntax;
use super::text::TextForm;
use crate::matcher::prefilter::{Filter, Need, Prefilter, Token};
use crate::matcher::{Form, Matcher, Variants};
use crate::parse::grammar::Language;
use crate::rule::Rule;
use crate::source::short_hash;

/// A rule, made ready to be compared.
pub(crate) struct Profile<'a> {
    pub(crate) rule: &'a Rule,
    reach: Reach<'a>,
    /// The same for matchers that are written alike.
    spelling: String,
    body: Body<'a>,
    /// For a rule with `symbols`, whose body matches more than it does: what it surely matches.
    certain: Option<Body<'a>>,
}

enum Body<'a> {
    Text(Box<TextForm<'a>>),
    /// For each language; without a formula, only its spelling is known.
    Syntax(Vec<(Language, Option<Formula>)>),
    Other,
}

impl<'a> Profile<'a> {
    pub(crate) fn of(rule: &'a Rule, today: Date) -> Self {
        let formulas = |variants: Variants<'_>| {
            let read = |(language, json): (_, Option<_>)| {
                (language, json.and_then(|json| Formula::read(json, language)))
            };
            Body::Syntax(variants.into_iter().map(read).collect())
        };
        let (body, certain) = match rule.matcher.check().form() {
            Some(Form::Text(text)) => {
                (TextForm::new(text).map_or(Body::Other, |form| Body::Text(Box::new(form))), None)
            }
            Some(Form::Syntax(variants)) => (formulas(variants), None),
            Some(Form::Narrowed { possible, certain }) => {
                (formulas(possible), Some(formulas(certain)))
            }
            None => (Body::Other, None),
        };
        let mut json = rule.definition.matcher();
        if let (Body::Syntax(_), Some(table)) = (&body, json.as_object_mut()) {
            table.remove("language");
        }
        json.sort_all_objects();
        let spelling = short_hash(format!("{} {json}", rule.table), 24);
        Self { rule, reach: Reach::of(rule, today), spelling, body, certain }
    }

    fn as_wider(&self) -> &Body<'a> {
        self.certain.as_ref().unwrap_or(&self.body)
    }

    /// Proves that `wide` reports wherever this rule does, and no less severely.
    pub(crate) fn is_within(&self, wide: &Self) -> Result<(), Gap> {
        let gap = |proof, gap: fn(Option<String>) -> Gap| match proof {
            Proof::Holds => Ok(()),
            Proof::Fails(witness) => Err(gap(witness)),
            Proof::TooLarge => Err(Gap::TooLarge),
        };
        if wide.rule.severity < self.rule.severity {
            return Err(Gap::Severity);
        }
        if wide.rule.takes_allows && !self.rule.takes_allows {
            return Err(Gap::Allows);
        }
        gap(self.reach.may_be_within(&wide.reach), Gap::Scope)?;
        gap(self.matches_within(wide), Gap::Matcher)?;
        match self.rule.matcher {
            Matcher::PerFile(_) => gap(self.reach.is_within(&wide.reach), Gap::Scope),
            // A verdict that spans files may change either way with the files that it sees.
            _ => gap(Proof::of(self.reach.is_same(&wide.reach)), Gap::Scope),
        }
    }

    /// Whether the matchers alone already rule out that `wide` covers this rule.
    pub(crate) fn is_unlike(&self, wide: &Self) -> bool {
        matches!(self.matches_within(wide), Proof::Fails(_))
    }

    fn matches_within(&self, wide: &Self) -> Proof {
        let is_alike = self.spelling == wide.spelling;
        match (&self.body, wide.as_wider()) {
            (Body::Text(narrow), Body::Text(wide)) if !is_alike => narrow.is_within(wide),
            (Body::Syntax(own), Body::Syntax(others)) => {
                own.iter().fold(Proof::Holds, |proof, (language, narrow)| {
                    proof.and(|| {
                        match (narrow, others.iter().find(|variant| variant.0 == *language)) {
                            (_, Some(_)) if is_alike => Proof::Holds,
                            (Some(narrow), Some((_, Some(wide)))) => {
                                syntax::is_within(narrow, wide)
                            }
                            _ => Proof::Fails(None),
                        }
                    })
                })
            }
            _ => Proof::of(is_alike),
        }
    }

    /// How the matchers were compared, for the evidence.
    pub(crate) fn method(rule: &Rule) -> &'static str {
        match rule.matcher.check().form() {
            Some(Form::Text(_)) => "no text matches this rule and escapes that one",
            Some(Form::Syntax(_) | Form::Narrowed { .. }) => {
                "that rule matches at or inside every node that this one does"
            }
            None => "the two matchers are the same",
        }
    }

    /// What a rule within this one must offer.
    fn need(&self) -> Need {
        let by_form = match self.as_wider() {
            Body::Text(text) => Some(text.need()),
            Body::Syntax(variants) => {
                Some(Need::any(variants.iter().flat_map(|variant| &variant.1).map(Formula::need)))
            }
            Body::Other => None,
        };
        Need::any(by_form.into_iter().chain([Need::token(Token::substring(&*self.spelling))]))
    }

    fn offer(&self) -> Option<String> {
        let mut offer = format!("{}\n", self.spelling);
        match &self.body {
            Body::Text(text) => offer.push_str(&text.offer()?),
            Body::Syntax(variants) => {
                variants
                    .iter()
                    .flat_map(|variant| &variant.1)
                    .for_each(|formula| formula.offer(&mut offer));
            }
            Body::Other => {}
        }
        Some(offer)
    }
}

/// Spares comparing every pair of rules: a wider rule needs no text that the narrower lacks.
pub(crate) struct Index(Prefilter, usize);

impl Index {
    pub(crate) fn new(profiles: &[Profile<'_>]) -> Self {
        Self(
            Prefilter::new(profiles.iter().map(|profile| Filter::in_file(profile.need()))),
            profiles.len(),
        )
    }

    /// The positions of the rules that `narrow` may be within.
    pub(crate) fn candidates(&self, narrow: &Profile<'_>) -> Vec<usize> {
        let Some(offer) = narrow.offer() else { return (0..self.1).collect() };
        let found = self.0.search(&offer);
        (0..self.1).filter(|&index| found.sightings(index, false).file_may_match()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Gap, Index, Profile};
    use crate::rule::{Rule, check_rule_text};

    fn rule(keys: &str) -> Rule {
        check_rule_text(&format!("message = 'm'\n{keys}"), &[]).ok().unwrap()
    }

    /// Why `wide` does not cover `narrow`; empty if it does.
    fn gap(narrow: &str, wide: &str) -> &'static str {
        let rules = [narrow, wide].map(rule);
        let [narrow, wide] =
            rules.each_ref().map(|rule| Profile::of(rule, jiff::civil::date(2027, 1, 1)));
        match narrow.is_within(&wide) {
            Ok(()) => {
                assert_eq!(Index::new(&[wide]).candidates(&narrow), [0], "the index lost a pair");
                ""
            }
            Err(Gap::Severity) => "severity",
            Err(Gap::Allows) => "allows",
            Err(Gap::Scope(_)) => "scope",
            Err(Gap::Matcher(_)) => "matcher",
            Err(Gap::TooLarge) => "too large",
        }
    }

    #[test]
    fn the_wider_rule_must_count_wherever_the_narrower_does() {
        let exempt =
            |until| format!("exemption = [{{ files = 'a.py', reason = 'r', expires = {until} }}]");
        for (narrow, wide, expected) in [
            ("", "", ""),
            ("severity = 'warning'", "", ""),
            ("", "severity = 'warning'", "severity"),
            ("", "allow = false", ""),
            ("allow = false", "", "allows"),
            ("files = 'src/**/*.py'", "files = '*.{py,pyi}'", ""),
            ("files = '*.py'", "files = 'src/**'", "scope"),
            ("files = 'src/**'", "exclude = '/docs/**'", ""),
            ("files = 'src/**'", "exclude = '*.md'", "scope"),
            ("layer = 'ai'", "", ""),
            ("", "layer = 'code'", "scope"),
            ("", &exempt("2027-01-01"), "scope"),
            ("", &exempt("2026-12-31"), ""),
        ] {
            let [narrow, wide] = [narrow, wide].map(|keys| format!("{keys}\ntext.regex = 'x'"));
            assert_eq!(gap(&narrow, &wide), expected, "{narrow} in {wide}");
        }
    }

    #[test]
    fn regexes_are_compared_on_all_texts() {
        for (narrow, wide, expected) in [
            (r"\bTODO\b", "(?i)todo|fixme", ""),
            ("TODO", r"\bTODO", "matcher"),
            ("a{3}", "aa", ""),
            ("[0-9]", r"\d", ""),
            (r"\d", "[0-9]", "matcher"),
            ("^x$", "x", ""),
            ("x", "^x", "matcher"),
        ] {
            let [narrow, wide] = [narrow, wide].map(|regex| format!("text.regex = '{regex}'"));
            assert_eq!(gap(&narrow, &wide), expected, "{narrow} in {wide}");
        }
    }

    #[test]
    fn patterns_are_compared_on_all_nodes() {
        for (narrow, wide, expected) in [
            ("{ pattern = 'eval($A)' }", "{ pattern = 'eval($$$)' }", ""),
            ("{ pattern = 'eval($$$)' }", "{ pattern = 'eval($A)' }", "matcher"),
            ("{ pattern = 'await eval($A)' }", "{ pattern = 'eval($$$)' }", ""),
            ("{ pattern = 'f()' }", "{ any = [{ pattern = 'f()' }, { pattern = 'g()' }] }", ""),
            (
                "{ any = [{ pattern = 'f()' }, { pattern = 'g()' }] }",
                "{ pattern = 'f()' }",
                "matcher",
            ),
            ("{ pattern = '$A == $A' }", "{ pattern = '$A == $B' }", ""),
            ("{ pattern = '$A == $B' }", "{ pattern = '$A == $A' }", "matcher"),
        ] {
            let [narrow, wide] = [narrow, wide]
                .map(|rule| format!("[syntax]\nlanguage = 'javascript'\nrule = {rule}"));
            assert_eq!(gap(&narrow, &wide), expected, "{narrow} in {wide}");
        }
    }
}
