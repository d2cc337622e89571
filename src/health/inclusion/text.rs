//! Whether one `[text]` matcher reports wherever another does.

use super::automaton::Texts;
use super::expression::{Expression, implies};
use super::proof::Proof;
use crate::matcher::Text;
use crate::matcher::prefilter::{self, Need};

pub(super) struct TextForm<'a> {
    matcher: &'a Text,
    regex: Expression,
    unless: Vec<Expression>,
    /// A text that the regex matches.
    sample: Option<String>,
}

impl<'a> TextForm<'a> {
    pub(super) fn new(matcher: &'a Text) -> Option<Self> {
        let read = |regex: &regex::Regex| Expression::new(regex.as_str(), true);
        let regex = read(&matcher.regex)?;
        Some(Self {
            sample: regex.sample(|text| matcher.regex.is_match(text)),
            unless: matcher.unless.iter().map(read).collect::<Option<_>>()?,
            regex,
            matcher,
        })
    }

    pub(super) fn need(&self) -> Need {
        if self.matcher.required {
            Need::NOTHING
        } else {
            prefilter::literals_of(&self.regex.source)
        }
    }

    /// A text that holds what any wider matcher needs; `None` if there is no telling.
    pub(super) fn offer(&self) -> Option<String> {
        if self.matcher.required { Some(String::new()) } else { self.flagged().map(str::to_owned) }
    }

    fn flagged(&self) -> Option<&str> {
        self.sample
            .as_deref()
            .filter(|text| !self.matcher.unless.iter().any(|exception| exception.is_match(text)))
    }

    pub(super) fn is_within(&self, wide: &Self) -> Proof {
        match (self.matcher.required, wide.matcher.required) {
            (false, false) => self.bans_less_than(wide),
            (true, true) => self.requires_less_than(wide),
            _ => Proof::Fails(None),
        }
    }

    fn bans_less_than(&self, wide: &Self) -> Proof {
        if let Some(text) = self.flagged().filter(|text| !wide.matcher.regex.is_match(text)) {
            return Proof::Fails(Some(text.to_owned()));
        }
        let (regions, wide_regions) = (&self.matcher.within, &wide.matcher.within);
        if !wide_regions.is_empty()
            && (regions.is_empty() || regions.iter().any(|region| !wide_regions.contains(region)))
        {
            return Proof::Fails(None);
        }
        let unless: Vec<_> = self.unless.iter().collect();
        let is_by_line =
            self.regex.is_by_line() && unless.iter().all(|exception| exception.is_by_line());
        let is_same = self.regex.source == wide.regex.source;
        let matches = if is_same {
            Proof::Holds
        } else if wide.regex.can_be_empty() {
            // An empty match may lie on another line, or after the last.
            Proof::Fails(None)
        } else if !wide_regions.is_empty() {
            // A match is in the region where it starts, so both must start at one place.
            Proof::of(wide.regex.hides_no_match())
                .and(|| implies(&[&self.regex], &[&wide.regex], Texts::FromOnePlace))
        } else if is_by_line && wide.regex.is_by_line() {
            implies(&[&self.regex], &[&[&wide.regex], &unless[..]].concat(), Texts::OneLine)
        } else {
            implies(&[&self.regex], &[&wide.regex], Texts::Any)
        };
        wide.unless.iter().fold(matches, |proof, exception| {
            proof.and(|| match is_by_line && wide.regex.is_by_line() {
                true => implies(&[&self.regex, exception], &unless, Texts::OneLine),
                // An excepted match that spans lines could swallow one that is not excepted.
                false => Proof::of(is_same).and(|| implies(&[exception], &unless, Texts::Any)),
            })
        })
    }

    /// Whatever satisfies the wider rule must satisfy this one.
    fn requires_less_than(&self, wide: &Self) -> Proof {
        let unless: Vec<_> = self.unless.iter().collect();
        let mut enough = unless.clone();
        enough.extend(self.matcher.within.is_empty().then_some(&self.regex));
        let is_same =
            self.regex.source == wide.regex.source && self.matcher.within == wide.matcher.within;
        let is_refuted = wide.sample.as_deref().is_some_and(|text| {
            !self
                .matcher
                .unless
                .iter()
                .chain([&self.matcher.regex])
                .any(|regex| regex.is_match(text))
        });
        // A rule confined to regions reads fewer kinds of file.
        let start = Proof::of(!is_refuted && (is_same || wide.matcher.within.is_empty()));
        let ways = wide.unless.iter().chain((!is_same).then_some(&wide.regex));
        let proof =
            ways.fold(start, |proof, way| proof.and(|| implies(&[way], &enough, Texts::Any)));
        if let Proof::Fails(_) = proof { Proof::Fails(None) } else { proof }
    }
}
