//! Scoped packages that a text names, and that were the repository's own.

use crate::drift::check::hit;
use crate::drift::dead::evidence::name_evidence;
use crate::drift::dead::reader::Reader;
use crate::finding::Severity;
use crate::guidance::claims::At;
use crate::matcher::Hit;
use crate::parse::manifest::{ManifestFormat, Runner};

pub(super) fn lost(reader: &Reader<'_>) -> Vec<Hit> {
    let claims = &reader.claims().packages;
    if claims.is_empty() {
        return Vec::new();
    }
    let (manifests, lost) = (reader.repo().manifests(Runner::Node), reader.repo().lost_paths());
    // One that cannot be read may be the package.
    let manifests: Result<Vec<_>, _> = manifests.iter().map(|(_, it)| it.as_ref()).collect();
    let Ok(manifests) = manifests else { return Vec::new() };
    let judge = |at: &At| {
        let name = reader.text(&at.span);
        let (scope, _) = name.split_at(name.find('/')? + 1);
        // History is asked only about a scope that is the repository's own.
        let mut names = manifests.iter().filter_map(|it| it.name.as_deref());
        if !names.any(|it| it.starts_with(scope))
            || manifests.iter().any(|it| it.source.text().contains(&format!("\"{name}\"")))
        {
            return None;
        }
        let mut files = lost.like("package.json").to_vec();
        files.extend(manifests.iter().map(|it| it.path.to_string()));
        let holds = |file: &str, text: &str| {
            let format = ManifestFormat::of(file).filter(|_| text.contains(name));
            format.and_then(|it| it.parse(file, text).ok()?.name).is_some_and(|own| own == name)
        };
        let removal = reader.lapse(at, ("package", name), &files, &holds)?;
        let message = format!("No package here is called `{name}`.");
        let evidence = vec![name_evidence(&removal)];
        Some(Hit { evidence, ..hit(at.span.clone(), Severity::Warning, message) })
    };
    claims.iter().filter_map(judge).collect()
}
