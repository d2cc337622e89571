//! One path claim: where it may lead, and whether anything is there.

use crate::drift::check::hit;
use crate::drift::dead::reader::Reader;
use crate::drift::dead::rename::{self, Rename, Repair};
use crate::finding::Severity;
use crate::guidance::Tool;
use crate::guidance::claims::{Form, PathClaim};
use crate::matcher::{Hit, Identity};
use crate::repo::history::Removal;
use crate::repo::{paths, role};
use crate::source::{path, words};
use crate::tree::Found;

#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub(super) claim: &'a PathClaim,
}

pub(super) struct Verdict {
    pub(super) hit: Hit,
    /// The path that history had.
    pub(super) lost: Option<String>,
    /// It counts only if the document has another dead path under the same top folder.
    pub(super) needs_company: bool,
    /// It does not count if the code has this string, and so reads or makes such a file.
    pub(super) unless_spelt: Option<String>,
}

impl Verdict {
    pub(super) fn of(hit: Hit) -> Self {
        Self { hit, lost: None, needs_company: false, unless_spelt: None }
    }
}

/// The paths that a claim may mean.
pub(super) struct Targets {
    /// From the document's own folders.
    pub(super) exact: Vec<String>,
    /// From those that the text names around it.
    pub(super) nearby: Vec<String>,
}

impl Case<'_> {
    pub(super) fn judge(self) -> Option<Verdict> {
        let Self { reader, claim } = self;
        if claim.form == Form::Module {
            return self.lost_module();
        }
        let exact = self.targets(&reader.starts())?;
        if let Some(found) = exact.iter().find(|target| self.exists(target)) {
            return self.emptied_glob(found).map(Verdict::of);
        }
        let lost = reader.repo().lost_paths();
        let lost: Vec<_> =
            lost.like(&claim.path).iter().filter(|it| self.may_mean(&lost, it)).collect();
        let may_be_guessed = !reader.needs_proof && claim.form != Form::Loose;
        if lost.is_empty() && !may_be_guessed {
            return None;
        }
        let nearby = self.targets(&reader.named_near(&claim.at)).unwrap_or_default();
        if nearby.iter().any(|target| self.exists(target))
            || (claim.is_folder && role::suggests_build_output(&claim.path))
        {
            return None;
        }
        let targets = Targets { exact, nearby };
        let verdict = self.proven(&targets, &lost).unwrap_or_else(|| self.guess(&targets))?;
        let mut all = targets.exact.iter().chain(&targets.nearby).chain(&verdict.lost);
        // The folder that held it may have moved, and be ignored there.
        let (folder, name) = claim.path.rsplit_once('/').unwrap_or_default();
        let mut beside = reader.namesakes(folder).filter(|_| folder.contains('/'));
        let is_ignored = all.any(|target| reader.may_be_ignored(target))
            || beside.any(|folder| reader.may_be_ignored(&format!("{folder}/{name}")))
            || reader.tree_context.known(reader.repo().is_ignored_in_a_package(&claim.path))?;
        (!is_ignored).then_some(verdict)
    }

    /// A tool fails without it.
    pub(super) fn is_needed(self) -> bool {
        matches!(self.claim.form, Form::Import | Form::Started)
    }

    /// The claim's path from each of `starts`. `None` when it may lie outside the root.
    fn targets(self, starts: &[&str]) -> Option<Vec<String>> {
        let claim = self.claim;
        // Other tools leave an `@path` to the agent, which also tries it from the root.
        let is_expanded = claim.form == Form::Import
            && claim.at.passage.is_none()
            && self.reader.document.role().tool.is_some_and(Tool::expands_imports);
        let starts = if is_expanded { &starts[..starts.len().min(1)] } else { starts };
        let below = claim.below.as_deref().map(|folder| format!("{folder}/{}", claim.path));
        let is_elsewhere = |folder: &str| {
            folder.starts_with(['~', '/', '$', '<', '.']) && self.reader.folder_at(folder).is_none()
        };
        if claim.form != Form::Diagram && claim.below.as_deref().is_some_and(is_elsewhere) {
            return None;
        }
        let spellings = below.iter().chain([&claim.path]);
        let mut targets: Vec<_> = spellings
            .flat_map(|spelling| starts.iter().filter_map(|start| path::join(start, spelling)))
            .collect();
        targets.dedup();
        (!targets.is_empty()).then_some(targets)
    }

    pub(super) fn exists(self, target: &str) -> bool {
        let is_spelt = |real: &String| paths::is_spelling_of(real, target, true);
        !matches!(self.reader.repo().tree.resolve(target), Found::Missing)
            || (!self.claim.is_folder && self.reader.names.like(target).iter().any(is_spelt))
    }

    /// The paths of today that end in the claim's.
    pub(super) fn namesakes(&self) -> Vec<&str> {
        let Self { reader, claim } = *self;
        let all = reader.namesakes(&claim.path);
        all.filter(|real| {
            !claim.is_folder || reader.repo().tree.get(real).is_none_or(|it| !it.is_file())
        })
        .collect()
    }

    pub(super) fn hit(self, severity: Severity, message: String) -> Hit {
        let identity = Identity::Text(self.claim.path.clone());
        Hit { identity, ..hit(self.claim.at.span.clone(), severity, message) }
    }

    /// What the code would spell, if this were a file that the product reads or makes.
    pub(super) fn runtime_name(self, has_moved: bool) -> Option<String> {
        let written = self.claim.path.trim_start_matches("../");
        let top = written.split('/').next()?;
        if self.is_needed() || self.claim.form == Form::Run {
            None
        } else if top.starts_with('.') && self.reader.folder_at(top).is_none() {
            Some(top.to_owned())
        } else {
            let may_be_data = match role::is_source_code(written) {
                _ if top.starts_with('.') => true,
                true => top == written && words::of_name(written).count() <= 3,
                false => {
                    !(self.claim.is_folder && top == written) && (top == written || !has_moved)
                }
            };
            may_be_data.then(|| written.to_owned())
        }
    }

    pub(super) fn repair(
        self,
        new: String,
        removal: Option<&Removal>,
        is_exact: bool,
    ) -> Option<Repair> {
        let Self { reader, claim } = self;
        let written = reader.text(&claim.at.span);
        let is_nested = claim.form == Form::Diagram && claim.below.is_some();
        let start = claim.at.span.start + written.find(&claim.path).filter(|_| !is_nested)?;
        let is_plain = rename::needs_no_quoting(&claim.path, &new);
        // Only a code span of its own holds any name.
        if !is_plain && (claim.form != Form::Code || new.contains(['`', '|', '\n'])) {
            return None;
        }
        let span = start..start + claim.path.len();
        Rename { span, new, removal, is_exact: is_exact && is_plain }.repair(reader.document)
    }
}
