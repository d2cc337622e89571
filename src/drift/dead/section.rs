//! Sections that a text names by their titles, and that their document no longer has.

use super::anchor::letters;
use super::evidence::name_evidence;
use super::reader::Reader;
use crate::drift::check::hit;
use crate::finding::Severity;
use crate::guidance::claims::{At, Link, Shape};
use crate::matcher::Hit;
use crate::parse::markdown::is_markdown;
use crate::prose::sentence;

/// How many titles of one passage are looked for.
const MAX_TITLES: usize = 16;

pub(super) fn lost_sections(reader: &Reader<'_>, links: &[Link]) -> Vec<Hit> {
    let (claims, text, mut hits) = (reader.claims(), reader.document.text(), Vec::new());
    let paths = claims.paths.iter().map(|claim| (claim.at.span.start, claim.path.as_str()));
    let links = links.iter().map(|link| (link.span.start, link.path.trim_start_matches("./")));
    let mut files: Vec<_> = paths.chain(links).filter(|(_, file)| is_markdown(file)).collect();
    files.sort_unstable();
    for (index, passage) in claims.passages.iter().enumerate() {
        let written = reader.text(&passage.span);
        let may_name_one = written.contains(".md") || sentence::names_a_section(written);
        if !may_name_one || matches!(passage.shape, Shape::Code(_)) {
            continue;
        }
        for title in sentence::section_titles(written).take(MAX_TITLES) {
            let span = passage.span.start + title.start..passage.span.start + title.end;
            let around = sentence::around(text, &passage.span, &span);
            let named = &files[files.partition_point(|(start, _)| *start < around.start)..];
            let named: Vec<_> = named.iter().take_while(|(start, _)| *start < around.end).collect();
            let is_own = named.is_empty() && sentence::names_a_section(reader.text(&around));
            let own = is_own.then(|| reader.repo().tree.get(&reader.document.path)).flatten();
            let entries = named.iter().filter_map(|(_, file)| reader.file_at(file)).chain(own);
            let files: Vec<_> = entries.map(|entry| entry.path.to_string()).collect();
            hits.extend(judge(reader, &At { span, passage: Some(index) }, &files));
        }
    }
    hits
}

fn judge(reader: &Reader<'_>, at: &At, files: &[String]) -> Option<Hit> {
    let title = reader.text(&at.span);
    let sought = Some(letters(title)).filter(|sought| sought.len() > 3 && !files.is_empty())?;
    let has = |text: &str, is_it: &dyn Fn(&str) -> bool| {
        let is_title = |line: &&str| {
            line.starts_with('#') || line.trim_start_matches([' ', '-']).starts_with("**")
        };
        let headings = text.lines().filter(is_title);
        headings.map(letters).any(|heading| is_it(heading.trim_start_matches(char::is_numeric)))
    };
    let layer = reader.tree_context.ai_layer();
    let imports = files.iter().filter_map(|file| layer.get(file)).flat_map(|it| &it.imports);
    let imported = imports.filter_map(|import| import.target.as_deref());
    for file in files.iter().map(String::as_str).chain(imported) {
        let source = reader.tree_context.source(reader.repo().tree.get(file)?)?;
        if has(source.text(), &|heading| heading.contains(&sought)) {
            return None;
        }
    }
    let holds = |_: &str, text: &str| has(text, &|heading| heading == sought);
    let removal = reader.lapse(at, ("section", &sought), files, &holds)?;
    let message = format!("`{}` no longer has a section `{title}`.", removal.path);
    Some(Hit {
        evidence: vec![name_evidence(&removal)],
        ..hit(at.span.clone(), Severity::Warning, message)
    })
}
