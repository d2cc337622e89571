//! Regression cases that lack a section, or whose hook names a file or a section that is gone.

use super::check::{self, hit};
use super::dead::{Reader, each_reader};
use super::tag::Tag;
use crate::finding::Severity;
use crate::guidance::Kind;
use crate::guidance::claims::Form;
use crate::matcher::{Hit, Matcher};
use crate::parse::fields::Field;
use crate::parse::{markdown, outline};
use crate::source::{Span, path};
use crate::tree::Found;

const SECTIONS: &[(&str, Tag)] = &[
    ("Prompt fragment", Tag::CasePrompt),
    ("Expected behavior", Tag::CaseExpectation),
    ("Framework hook", Tag::CaseHook),
];

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| {
        each_reader(tree_context, |reader| match reader.document.is(Kind::RegressionCase) {
            true => check_case(reader),
            false => Vec::new(),
        })
    })
}

fn check_case(reader: &Reader<'_>) -> Vec<Hit> {
    let sections = outline::sections(reader.document.text());
    let title = sections.first().map_or(0..0, |first| first.heading.clone());
    let error = |span: Span, tag: Tag, message: String| Hit {
        identity: tag.identity(),
        ..hit(span, Severity::Error, message)
    };
    let mut hits = Vec::new();
    if !sections
        .first()
        .is_some_and(|first| first.level == 1 && first.title.starts_with("Regression:"))
    {
        hits.push(error(
            title.clone(),
            Tag::CaseTitle,
            "A case opens with `# Regression:` and the behaviour.".to_owned(),
        ));
    }
    for &(name, tag) in SECTIONS {
        match sections.iter().find(|section| {
            section.level == 2 && section.title.replace("viour", "vior").eq_ignore_ascii_case(name)
        }) {
            None => hits.push(error(
                title.clone(),
                tag,
                format!("This case lacks the section `{name}`."),
            )),
            Some(section) if !section.has_content => hits.push(error(
                section.heading.clone(),
                tag,
                format!("The section `{name}` is empty."),
            )),
            Some(section) if matches!(tag, Tag::CaseHook) => {
                hits.extend(check_hooks(reader, &section.body))
            }
            Some(_) => {}
        }
    }
    hits
}

fn check_hooks(reader: &Reader<'_>, section: &Span) -> Vec<Hit> {
    let (tree, text) = (reader.tree_context.repo.tree, reader.document.text());
    let starts: Vec<_> = path::ancestors(&reader.document.path).collect();
    let hooks = reader.claims().paths.iter().filter(|claim| {
        section.contains(&claim.at.span.start)
            && matches!(claim.form, Form::Code | Form::Run)
            && claim.is_file_name()
    });
    let check = |claim: &crate::guidance::claims::PathClaim| {
        let mut found =
            starts.iter().filter_map(|start| Some(tree.resolve(&path::join(start, &claim.path)?)));
        let span = claim.at.span.clone();
        let Some(Found::Entry(entry)) = found.find(|found| matches!(found, Found::Entry(_))) else {
            let message = format!("The hook names `{}`, which does not exist.", claim.path);
            return (!claim.is_placeholder && !reader.has_namesake(&claim.path))
                .then(|| hit(span, Severity::Error, message));
        };
        let (name, _) = text[span.end..].strip_prefix("` (")?.lines().next()?.split_once(')')?;
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let target =
            reader.tree_context.source(entry).filter(|_| markdown::is_markdown(&entry.path))?;
        let titles: Vec<_> = outline::sections(target.text())
            .iter()
            .map(|section| letters(&section.title))
            .collect();
        let wanted = letters(name.trim_end_matches(" section"));
        let is_there = titles
            .iter()
            .any(|title| title.contains(&wanted) || (title.len() > 3 && wanted.contains(title)));
        let message = format!("`{}` has no section `{name}`.", claim.path);
        (!is_there).then(|| hit(span.end + 3..span.end + 3 + name.len(), Severity::Error, message))
    };
    hooks.filter_map(check).collect()
}
