//! What a sample imports from one of the repository's packages, and its `exports` do not offer.

use crate::drift::check::hit;
use crate::drift::dead::evidence::name_evidence;
use crate::drift::dead::reader::Reader;
use crate::finding::Severity;
use crate::guidance::claims::At;
use crate::matcher::Hit;
use crate::parse::manifest::{Manifest, ManifestFormat, Runner, npm_exports};
use crate::prose::names::is_placeholder;

pub(super) fn unexported(reader: &Reader<'_>) -> Vec<Hit> {
    let claims = &reader.claims().subpaths;
    let manifests =
        if claims.is_empty() { return Vec::new() } else { reader.repo().manifests(Runner::Node) };
    let judge = |at: &At| {
        let written = reader.text(&at.span);
        let mut packages = manifests.iter().filter_map(|(_, manifest)| manifest.as_ref().ok());
        let (package, subpath) = packages.find_map(|package| {
            Some((package, written.strip_prefix(package.name.as_deref()?)?.strip_prefix('/')?))
        })?;
        let offers = |manifest: &Manifest| !npm_exports::exported(manifest, subpath).is_empty();
        if package.document.as_ref()?.get("exports").is_none() || offers(package) {
            return None;
        }
        let holds = |file: &str, text: &str| {
            ManifestFormat::of(file)
                .is_some_and(|it| it.parse(file, text).is_ok_and(|it| offers(&it)))
        };
        let removal = reader.lapse(at, ("exports", subpath), &[package.path.to_string()], &holds);
        let is_plain = || {
            !reader.needs_proof
                && !is_placeholder(subpath)
                && !reader.cues(at).is_absent
                && !reader.is_in_a_record(at)
        };
        let message = format!("`{}` does not export `{written}`.", package.path);
        let evidence = removal.iter().map(name_evidence).collect();
        (removal.is_some() || is_plain())
            .then(|| Hit { evidence, ..hit(at.span.clone(), Severity::Warning, message) })
    };
    claims.iter().filter_map(judge).collect()
}
