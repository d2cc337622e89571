//! The literal text that every match of a regex contains.

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use super::{Need, Token};

/// The most spellings that one run of a regex is expanded to; `(?i)` doubles them at each letter.
const MAX_SPELLINGS: usize = 32;
const MAX_CLASS_SIZE: usize = 4;
/// Shorter literals are searched for only when the regex has no other.
const USEFUL_LEN: usize = 3;

type Spellings = Vec<Vec<u8>>;

pub(crate) fn literals_of(regex: &str) -> Need {
    regex_syntax::parse(regex).map_or(Need::NOTHING, |hir| literals(&without_assertions(&hir)))
}

/// What a file needs for `regex` to match the text of one of its nodes.
pub(crate) fn within_node(regex: &str) -> Need {
    let Ok(hir) = regex_syntax::parse(regex) else { return Need::NOTHING };
    // Anchors and word boundaries hold at a node's edges, wherever in the file those are.
    let hir = without_assertions(&hir);
    let literals = literals(&hir);
    let is_covered = spellings(&hir).is_some() && !literals.is_nothing();
    if is_covered || hir.properties().minimum_len() == Some(0) {
        literals
    } else {
        Need::all([literals, Need::Regex(Box::new(hir))])
    }
}

/// The only texts that a regex like `^(log|debug)$` accepts.
pub(crate) fn exact_texts(regex: &str) -> Option<Spellings> {
    let hir = regex_syntax::parse(regex).ok()?;
    let properties = hir.properties();
    let is_anchored = properties.look_set_prefix().contains(Look::Start)
        && properties.look_set_suffix().contains(Look::End);
    spellings(&without_assertions(&hir)).filter(|_| is_anchored)
}

fn without_assertions(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Capture(group) => without_assertions(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_assertions).collect()),
        HirKind::Alternation(options) => {
            Hir::alternation(options.iter().map(without_assertions).collect())
        }
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(without_assertions(&repetition.sub)),
            ..*repetition
        }),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
    }
}

fn literals(hir: &Hir) -> Need {
    if let Some(spellings) = spellings(hir) {
        return one_of(spellings);
    }
    match hir.kind() {
        HirKind::Repetition(repetition) if repetition.min > 0 => literals(&repetition.sub),
        HirKind::Alternation(options) => Need::any(options.iter().map(literals)),
        HirKind::Concat(parts) => literals_of_sequence(parts),
        _ => Need::NOTHING,
    }
}

fn literals_of_sequence(parts: &[Hir]) -> Need {
    let mut needs = Vec::new();
    let mut run = vec![Vec::new()];
    for part in parts {
        let next = spellings(part);
        if let Some(longer) = next.as_ref().and_then(|next| product(&run, next)) {
            run = longer;
            continue;
        }
        if next.is_none() {
            needs.push(literals(part));
        }
        needs.push(one_of(std::mem::replace(&mut run, next.unwrap_or_else(|| vec![Vec::new()]))));
    }
    needs.push(one_of(run));
    let longest = needs.iter().map(shortest_literal).max().unwrap_or(0);
    Need::all(needs.into_iter().filter(|need| shortest_literal(need) >= longest.min(USEFUL_LEN)))
}

fn shortest_literal(need: &Need) -> usize {
    match need {
        Need::Phrase(phrase) => phrase.first.text.len(),
        Need::Regex(_) => 0,
        Need::All(needs) => needs.iter().map(shortest_literal).max().unwrap_or(0),
        Need::Any(needs) => needs.iter().map(shortest_literal).min().unwrap_or(0),
    }
}

fn one_of(spellings: Spellings) -> Need {
    Need::any(spellings.into_iter().map(|text| Need::token(Token::substring(text))))
}

/// Every text that `hir` matches, if they are few.
fn spellings(hir: &Hir) -> Option<Spellings> {
    let all: Spellings = match hir.kind() {
        HirKind::Empty => vec![Vec::new()],
        HirKind::Literal(literal) => vec![literal.0.to_vec()],
        HirKind::Class(Class::Unicode(class)) => {
            let chars = class.iter().flat_map(|range| range.start()..=range.end());
            small_class(chars.map(|c| c.to_string().into_bytes()))?
        }
        HirKind::Class(Class::Bytes(class)) => small_class(
            class.iter().flat_map(|range| range.start()..=range.end()).map(|byte| vec![byte]),
        )?,
        HirKind::Repetition(repetition) if repetition.max == Some(1) => {
            let absent = (repetition.min == 0).then(Vec::new);
            spellings(&repetition.sub)?.into_iter().chain(absent).collect()
        }
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![Vec::new()], |run, part| product(&run, &spellings(part)?))?
        }
        HirKind::Alternation(options) => {
            options.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn small_class(members: impl Iterator<Item = Vec<u8>>) -> Option<Spellings> {
    Some(members.take(MAX_CLASS_SIZE + 1).collect::<Vec<_>>())
        .filter(|members| members.len() <= MAX_CLASS_SIZE)
}

fn product(heads: &Spellings, tails: &Spellings) -> Option<Spellings> {
    let joined = heads
        .iter()
        .flat_map(|head| tails.iter().map(move |tail| [head.as_slice(), tail].concat()));
    (heads.len() * tails.len() <= MAX_SPELLINGS).then(|| joined.collect())
}
