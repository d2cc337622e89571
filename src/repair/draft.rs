//! Makes some repairs in memory, with their imports, if the syntax of each file bears them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::imports::{Editor, Load, Plan};
use super::rewrite::Rewrite;
use super::{gaps, syntax};
use crate::finding::{Edit, Finding, Part, TextHash};
use crate::matcher::fit::Misfit;
use crate::matcher::{File, Limits};
use crate::parse::regions::Region;
use crate::source::{self, RelPath, Source, Span};
use crate::tree::{Entry, Tree};

/// Repairs are known by the index of their finding.
pub(super) struct Draft {
    pub(super) chosen: Vec<usize>,
    pub(super) files: BTreeMap<RelPath, Edited>,
    pub(super) loads: Vec<(usize, Load)>,
}

pub(super) struct Edited {
    pub(super) rewrite: Rewrite,
    /// In order.
    pub(super) changes: Vec<Changed>,
}

pub(super) struct Changed {
    /// Before the change.
    pub(super) lines: RangeInclusive<usize>,
    /// After it.
    pub(super) span: Span,
    /// The repairs of which each alone would make it, if those are known.
    pub(super) makers: Vec<usize>,
}

/// At least one of the `suspects` cannot be made.
pub(super) struct Fault {
    pub(super) suspects: Vec<usize>,
    pub(super) reason: String,
}

impl Fault {
    pub(super) fn new(
        suspects: impl IntoIterator<Item = usize>,
        reason: impl Into<String>,
    ) -> Self {
        let mut suspects = Vec::from_iter(suspects);
        suspects.sort_unstable();
        suspects.dedup();
        Self { suspects, reason: reason.into() }
    }
}

pub(super) struct Drafter<'a> {
    pub(super) tree: &'a Tree,
    pub(super) limits: Limits,
    pub(super) editor: Editor<'a>,
}

impl Drafter<'_> {
    /// Makes the repairs of the `chosen` findings, which do not overlap, on top of `earlier` ones.
    pub(super) fn draft(
        &self,
        earlier: &BTreeMap<RelPath, Rewrite>,
        findings: &[Finding],
        chosen: &[usize],
    ) -> Result<Draft, Vec<Fault>> {
        let mut by_file: BTreeMap<RelPath, (Vec<usize>, Vec<Part<'_>>)> = BTreeMap::new();
        for &index in chosen {
            for (path, part) in findings[index].parts() {
                let (owners, parts) = by_file.entry(path).or_default();
                owners.push(index);
                parts.push(part);
            }
        }
        let mut draft =
            Draft { chosen: chosen.to_vec(), files: BTreeMap::new(), loads: Vec::new() };
        let mut faults = Vec::new();
        for (path, (owners, parts)) in &by_file {
            match self.edit(path, earlier.get(path), owners, parts, &mut draft.loads) {
                Ok(edited) => _ = draft.files.insert(path.clone(), edited),
                Err(more) => faults.extend(more),
            }
        }
        if faults.is_empty() {
            let deleted = draft.files.iter().filter(|(_, edited)| edited.rewrite.new.is_none());
            faults.extend(deleted.filter_map(|(path, _)| {
                let reason = self.ensure_unimported(path, &draft, earlier).err()?;
                Some(Fault::new(by_file[path].0.iter().copied(), reason))
            }));
        }
        if faults.is_empty() { Ok(draft) } else { Err(faults) }
    }

    fn edit(
        &self,
        path: &RelPath,
        earlier: Option<&Rewrite>,
        owners: &[usize],
        parts: &[Part<'_>],
        loads: &mut Vec<(usize, Load)>,
    ) -> Result<Edited, Vec<Fault>> {
        let of_all = |reason: &str| vec![Fault::new(owners.iter().copied(), reason)];
        let entry =
            self.tree.get(path).ok_or_else(|| of_all(&format!("{path} is not in the file set")))?;
        let Rewrite { old, new: current } = match earlier {
            Some(rewrite) => rewrite.clone(),
            None => {
                let bytes = self.tree.read(entry, self.limits.max_file_size);
                let bytes = bytes.map_err(|error| of_all(&error.to_string()))?;
                Rewrite::new(bytes.clone(), bytes)
            }
        };
        let current = current.ok_or_else(|| of_all(&format!("another repair deletes {path}")))?;
        let source = entry.decode(current.clone()).map_err(|_| of_all("the file is not text"))?;
        if let Some(expected) = parts.iter().find_map(|part| part.deletes) {
            return match expected == TextHash::of(source.text()) {
                _ if !entry.aliases.is_empty() => {
                    Err(of_all(&format!("a symlink leads to {path}")))
                }
                true => Ok(Edited { rewrite: Rewrite { old, new: None }, changes: Vec::new() }),
                false => Err(of_all("the file has changed since it was read")),
            };
        }

        let owned = owners
            .iter()
            .zip(parts)
            .flat_map(|(&owner, part)| part.edits.iter().map(move |edit| (owner, edit)));
        let mut owned: Vec<_> = owned.collect();
        owned.sort_by_key(|(_, edit)| edit.location.span.start);
        let (makers, edits): (Vec<_>, Vec<&Edit>) = owned.into_iter().unzip();
        let replaced = syntax::apply(entry, &current, &edits, &self.limits).map_err(|misfits| {
            let fault = |misfit: Misfit| {
                let suspects = makers.get(misfit.edits).filter(|some| !some.is_empty());
                Fault::new(suspects.unwrap_or(owners).iter().copied(), misfit.reason)
            };
            misfits.into_iter().map(fault).collect::<Vec<_>>()
        })?;
        let plan = self.editor.plan(entry, &source, parts).map_err(|refusals| {
            let fault = |(part, reason): (Option<usize>, String)| {
                Fault::new(part.map_or(owners, |part| &owners[part..=part]).iter().copied(), reason)
            };
            refusals.into_iter().map(fault).collect::<Vec<_>>()
        })?;
        let new = self.with_imports(entry, replaced, &edits, &plan).map_err(|why| of_all(&why))?;

        let importers = || plan.importers.iter().map(|(part, _)| *part);
        let first = importers().next().map(|part| parts[part].needs);
        let are_alike = importers().all(|part| Some(parts[part].needs) == first);
        let importers: Vec<_> =
            importers().filter(|_| are_alike).map(|part| owners[part]).collect();
        let mut shift = 0_isize;
        let changed = |(old, text, edit): (Span, String, Option<usize>)| {
            let start = old.start.saturating_add_signed(shift);
            shift += text.len().cast_signed() - old.len().cast_signed();
            Changed {
                lines: source.position(old.start).line..=source.position(old.end).line,
                span: start..start + text.len(),
                makers: edit.map_or_else(|| importers.clone(), |edit| vec![makers[edit]]),
            }
        };
        let made = plan.with(&edits);
        let deleted = |(old, text, edit): &(Span, String, Option<usize>)| {
            let gone = source.slice(old.clone());
            (edit.is_some() && text.is_empty() && !gone.trim().is_empty())
                .then(|| gone.ends_with('\n'))
        };
        let deletions: Vec<_> = made.iter().map(deleted).collect();
        let mut changes: Vec<_> = made.into_iter().map(changed).collect();
        let places = changes
            .iter()
            .zip(deletions)
            .filter_map(|(it, is_whole)| Some((it.span.start, is_whole?)));
        let places = places.collect();
        let new = self.without_gaps(entry, &new, places, &mut changes).unwrap_or(new);
        loads.extend(
            plan.importers.into_iter().filter_map(|(part, load)| Some((owners[part], load?))),
        );
        Ok(Edited { rewrite: Rewrite::new(old, new), changes })
    }

    /// `saved` without the blank lines that deletions at `places` have left, if there are any.
    fn without_gaps(
        &self,
        entry: &Entry,
        saved: &[u8],
        mut places: Vec<(usize, bool)>,
        changes: &mut [Changed],
    ) -> Option<Vec<u8>> {
        let source = (!places.is_empty()).then(|| entry.decode(saved.to_vec()).ok())??;
        let file = File::new(entry, &source, &self.limits);
        // The lines of a string are its value.
        let regions = file.regions().ok().filter(|_| file.notebook().is_none())?;
        places.retain(|&(at, _)| {
            regions.at(at) != Region::String || regions.at(at.saturating_sub(1)) != Region::String
        });
        let cuts = gaps::left_over(source.text(), &places);
        let edits: Vec<_> = cuts.iter().map(|cut| (cut.clone(), "")).collect();
        let new = source::splice(saved, &source, &edits)?;
        for Changed { span, .. } in changes {
            *span = gaps::moved(&cuts, span.start)..gaps::moved(&cuts, span.end);
        }
        Some(new)
    }

    /// `replaced` is the file once `edits` are made.
    fn with_imports(
        &self,
        entry: &Entry,
        replaced: Vec<u8>,
        edits: &[&Edit],
        plan: &Plan,
    ) -> Result<Vec<u8>, String> {
        if plan.is_empty() {
            return Ok(replaced);
        }
        let before = entry.decode(replaced.clone()).unwrap_or_default();
        let new = source::splice(&replaced, &before, &plan.after(edits));
        let new = new.ok_or("the file's encoding cannot hold its import")?;
        self.editor.verify(
            entry,
            [&before, &entry.decode(new.clone()).unwrap_or_default()],
            edits,
            plan,
        )?;
        Ok(new)
    }

    fn ensure_unimported(
        &self,
        deleted: &RelPath,
        draft: &Draft,
        earlier: &BTreeMap<RelPath, Rewrite>,
    ) -> Result<(), String> {
        let current = |path: &RelPath| {
            let rewrite =
                draft.files.get(path).map(|edited| &edited.rewrite).or(earlier.get(path))?;
            Some(rewrite.new.clone().and_then(Source::decode).unwrap_or_default())
        };
        let importer = self.tree.get(deleted).map(|entry| self.editor.importer_of(entry, current));
        match importer.transpose()?.flatten() {
            Some(importer) => Err(format!("{importer} still imports {deleted}")),
            None => Ok(()),
        }
    }
}
