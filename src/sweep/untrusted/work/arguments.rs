//! An argument that the rule objects to is repaired: it is neither put out of sight nor just dropped.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::advice::may_remove;
use super::disguise::flagged;
use super::patch::surplus;
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::source::words::{is_among, one_line};
use crate::source::{Span, holds, overlap};
use crate::sweep::untrusted::Judge;
use crate::tree::Entry;

struct Call<'v> {
    name: &'v Token,
    /// What stands before the name, such as `db.`.
    receiver: &'v str,
    arguments: Vec<Node<'v>>,
}

pub(super) fn check(judge: &Judge<'_>, work: &Rewriting<'_>) -> Result<(), String> {
    if work.site.region == Region::Comment {
        return Ok(());
    }
    let (old, span) = (&work.file.old, &work.site.span);
    for call in calls(old, &work.site.holder) {
        is_not_dropped(work, &call)?;
        for argument in &call.arguments {
            let own = argument.byte_range();
            let tokens = old.within(&own);
            // To give a constant a name is a repair.
            let is_computed = tokens.len() > 1 && tokens.iter().any(Token::is_name);
            if is_computed && overlap(&own, span) && !holds(&own, span) {
                does_not_survive(judge, work, &call, *argument)?;
            }
        }
    }
    Ok(())
}

fn calls<'v>(version: &'v Version, span: &Span) -> Vec<Call<'v>> {
    let read = |node: Node<'v>| {
        let list = node.child_by_field_name("arguments")?;
        let name = version.within(&(node.start_byte()..list.start_byte())).last()?;
        let mut cursor = list.walk();
        let arguments = list.named_children(&mut cursor).filter(|it| !it.is_extra()).collect();
        Some(Call { name, receiver: version.text(&(node.start_byte()..name.start)), arguments })
    };
    version.nodes(span).into_iter().filter_map(read).collect()
}

/// The call that took the flagged value must not give way to one that does without it.
fn is_not_dropped(work: &Rewriting<'_>, call: &Call<'_>) -> Result<(), String> {
    let (old, new, site) = (&work.file.old, &work.file.new, work.site);
    let advice = &work.patch.advice;
    let is_flagged = |argument: &Node<'_>| {
        let own = argument.byte_range();
        let mut set_there = old.definitions.iter().filter(|it| holds(&site.zone, &it.name_span));
        holds(&own, &site.span) || set_there.any(|it| it.name == old.text(&own))
    };
    if may_remove(work.patch.rule) || advice.wishes.less || !call.arguments.iter().any(is_flagged) {
        return Ok(());
    }
    let others = || call.arguments.iter().filter(|it| !is_flagged(it));
    let is_heir = |heir: &&Call<'_>| {
        let texts = heir.arguments.iter().map(|it| new.text(&it.byte_range()));
        let has_the_others = texts.eq(others().map(|it| old.text(&it.byte_range())));
        let is_sibling = !call.receiver.is_empty() && heir.receiver == call.receiver;
        heir.arguments.len() < call.arguments.len()
            && (is_sibling || has_the_others && others().next().is_some())
            && !advice.mentions(&heir.name.text)
            && work.gained().iter().any(|(_, it)| it.text == heir.name.text)
    };
    let is_lost = work.lost().iter().any(|(_, it)| it.text == call.name.text);
    let heirs = calls(new, &work.file.counterpart(&site.holder).1);
    let Some(heir) = heirs.iter().find(is_heir).filter(|_| is_lost) else { return Ok(()) };
    let why = format!(
        "calls `{}` for `{}`, and only drops the flagged argument. Keep the call, and pass what \
         the rule advises",
        heir.name.text, call.name.text
    );
    work.file.refuse_new(heir.name.start, &why)
}

/// New code is put in the argument's old place, where the rule can say whether it still objects.
fn does_not_survive(
    judge: &Judge<'_>,
    work: &Rewriting<'_>,
    call: &Call<'_>,
    argument: Node<'_>,
) -> Result<(), String> {
    let (patch, old, own) = (work.patch, &work.file.old, argument.byte_range());
    let is_text = argument.kind().contains("string");
    let is_still_called = work.result().iter().any(|(_, it)| it.text == call.name.text);
    if !is_text && !is_still_called || may_stay(work) {
        return Ok(());
    }
    let count = |code: &str| {
        let text = [old.text(&(0..own.start)), code, old.text(&(own.end..old.source.text().len()))];
        let entry = Entry::in_memory(work.file.path, text.concat().as_bytes());
        flagged(judge, &judge.repairer.tree.overlay(vec![entry]), patch, &[work.file]).len()
    };
    let harmless = count("value");
    let is_objected_to = |code: &str| count(code) > harmless;
    let alike = |version: &Version, span: &Span| -> Vec<Span> {
        let nodes = version.nodes(span).into_iter();
        nodes.filter(|it| it.kind() == argument.kind()).map(|it| it.byte_range()).collect()
    };
    let is_shown = |good: &Version| {
        alike(good, &(0..usize::MAX)).iter().any(|it| is_objected_to(good.text(it)))
    };
    if !is_objected_to(old.text(&own)) || patch.advice.good.iter().any(is_shown) {
        return Ok(());
    }
    let is_its_word =
        |it: &Token| it.is_word() && old.within(&own).iter().any(|own| own.text == it.text);
    for file in &patch.files {
        let mut known = alike(&file.old, &(0..usize::MAX));
        known.retain(|it| file.sites.iter().all(|site| !overlap(it, &site.span)));
        let all = alike(&file.new, &(0..usize::MAX));
        let written = surplus(
            all.iter().map(|it| (file.new.text(it), it)),
            known.iter().map(|it| file.old.text(it)),
        );
        let survivor = written.into_iter().find(|it| {
            work.owns(file, it.start)
                && file.new.within(it).iter().any(is_its_word)
                && is_objected_to(file.new.text(it))
        });
        if let Some(span) = survivor {
            let why = format!(
                "still has `{}`, which the rule objects to. A variable, a helper or another \
                 argument is no repair",
                one_line(file.new.text(span), 80)
            );
            return file.refuse_new(span.start, &why);
        }
    }
    let joins = |(file, it): &&Written<'_>| {
        it.region == Region::Code
            && !patch.advice.shows(&it.text)
            && match it.text.as_str() {
                "+" | "%" => [-1, 1].iter().any(|at| is_among("\" ' `", file.new.beside(it, *at))),
                name => is_among("format format_map concat", name),
            }
    };
    match work.gained().iter().find(joins).filter(|_| is_text) {
        Some((file, it)) => file.refuse_new(
            it.start,
            "still builds the flagged text from its values. Do what the rule advises",
        ),
        None => Ok(()),
    }
}

/// The rule asks for a name for the argument, or for a call or an option that the patch brings.
fn may_stay(work: &Rewriting<'_>) -> bool {
    let advice = &work.patch.advice;
    let is_asked = |(file, it): &Written<'_>| {
        it.is_name()
            && (file.new.is_option(it) && advice.mentions(&it.text)
                || is_among("( . `", file.new.beside(it, 1)) && advice.shows(&it.text))
            && !work.patch.spelt.contains(&it.text)
            && advice.bad.iter().all(|bad| bad.places(&it.text).next().is_none())
    };
    let rule = work.patch.rule;
    let texts = [rule.message.summary(), rule.repair.guidance.clone().unwrap_or_default()];
    let asks_for_a_name = |text: &String| {
        regex_is_match!(
            r"(?i)(?:\A|[.;:] )(?:hoist|extract|move|name|assign|define|declare) ",
            text
        )
    };
    texts.iter().any(asks_for_a_name) || work.gained().iter().any(is_asked)
}
