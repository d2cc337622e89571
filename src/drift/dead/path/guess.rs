//! The paths that history never had. It takes a sign that one was meant to be here.

use super::case::{Case, Targets, Verdict};
use crate::drift::dead::rename;
use crate::finding::{Evidence, Severity};
use crate::guidance::Kind;
use crate::guidance::claims::{Form, PathClaim};
use crate::matcher::Hit;
use crate::repo::{paths, role};
use crate::source::{path, words};
use crate::tree::Found;

impl Case<'_> {
    pub(super) fn guess(self, targets: &Targets) -> Option<Verdict> {
        let Self { reader, claim } = self;
        if reader.needs_proof
            || claim.form == Form::Loose
            || (!self.is_needed() && !self.namesakes().is_empty())
        {
            return None;
        }
        if let Some((home, real)) = self.in_other_case() {
            return self.miscased(home, &real).map(Verdict::of);
        }
        if claim.is_placeholder || role::suggests_build_output(&claim.path) {
            return None;
        }
        let message = format!("`{}` does not exist.", claim.path);
        if self.is_needed() {
            let is_sure = claim.form == Form::Import || reader.document.is(Kind::Settings);
            let severity = if is_sure { Severity::Error } else { Severity::Warning };
            return (!reader.is_template()).then(|| Verdict::of(self.hit(severity, message)));
        }
        if let Some(folder) = self.folder_of_its_list().filter(|_| self.is_plainly_claimed()) {
            let evidence =
                vec![Evidence::new(format!("The others of its list are in `{folder}/`."))];
            let hit = Hit { evidence, ..self.hit(self.severity_of_a_guess(), message) };
            return Some(Verdict { unless_spelt: self.maker_name(), ..Verdict::of(hit) });
        }
        let is_placed =
            claim.path.contains('/') || (claim.form == Form::Diagram && claim.below.is_some());
        if !claim.is_definite() || !is_placed {
            return None;
        }
        // Where the text gives a folder, the path is missing from that one.
        let in_its_folder = |target: &&String| {
            claim
                .below
                .as_deref()
                .and_then(|below| reader.folder_at(below))
                .is_none_or(|below| path::is_within(target, &below))
                && (claim.path.contains('/')
                    || reader.starts().iter().all(|start| *start != path::parent(target)))
        };
        let mut exact = targets.exact.iter().filter(in_its_folder);
        let (target, evidence) = exact.find_map(|target| Some((target, self.signs(target)?)))?;
        // So long a path, with the name of a file that is here, is about no other project.
        let is_long =
            claim.path.matches('/').count() > 4 && self.same_named(target).next().is_some();
        if !self.is_plainly_claimed() || !(is_long || reader.is_local() || self.is_bundled(target))
        {
            return None;
        }
        let hit = Hit { evidence, ..self.hit(self.severity_of_a_guess(), message) };
        Some(Verdict { unless_spelt: self.maker_name(), ..Verdict::of(hit) })
    }

    /// A program that spells a hidden folder puts files of any name there.
    fn maker_name(self) -> Option<String> {
        let top = self.claim.path.split('/').next().filter(|_| self.claim.form != Form::Run);
        let hidden = top.filter(|top| top.starts_with('.') && *top != "..");
        hidden.map(str::to_owned).or_else(|| self.runtime_name(false))
    }

    fn is_plainly_claimed(self) -> bool {
        self.reader.cues(&self.claim.at).are_none() && !self.reader.is_in_a_record(&self.claim.at)
    }

    fn severity_of_a_guess(self) -> Severity {
        if self.reader.document.kind() == Kind::Linked { Severity::Note } else { Severity::Warning }
    }

    /// For a file's name that opens an item: where all the other such names of its list are.
    fn folder_of_its_list(&self) -> Option<&str> {
        let Self { reader, claim } = *self;
        let (all, text) = (&reader.claims().paths, reader.document.text());
        let opens_item = |it: &PathClaim| {
            it.is_file_name() && !it.path.contains('/') && text[..it.at.span.start].ends_with("- `")
        };
        let own = claim.at.passage.filter(|_| opens_item(claim))?;
        let place = all.partition_point(|other| other.at.passage < claim.at.passage);
        let is_near =
            |it: &&PathClaim| it.at.passage.is_some_and(|at| (1..=3).contains(&at.abs_diff(own)));
        let around = all[place.saturating_sub(16)..].iter().take(32).filter(is_near);
        let others: Vec<_> = around.filter(|it| opens_item(it)).collect();
        let holds_all = |start: &&str| {
            others.iter().all(|it| path::join(start, &it.path).is_some_and(|it| self.exists(&it)))
        };
        let start = reader.starts().into_iter().filter(|_| others.len() >= 2).find(holds_all)?;
        Some(if start.is_empty() { "." } else { start })
    }

    fn same_named(&self, target: &str) -> impl Iterator<Item = &String> {
        let name = path::file_name(target);
        self.reader.names.like(name).iter().filter(move |it| path::file_name(it) == name)
    }

    /// Its folder exists, or its top folder does and a file of its rare name lies elsewhere.
    fn signs(self, target: &str) -> Option<Vec<Evidence>> {
        let (tree, name) = (self.reader.repo().tree, path::file_name(target));
        let is_folder = |folder: &str| matches!(tree.resolve(folder), Found::Folder(_));
        let mut elsewhere = self.same_named(target);
        let rare = elsewhere.next().filter(|_| elsewhere.nth(1).is_none());
        let rare = rare.map(|real| Evidence::new(format!("There is `{real}`.")));
        let folder = path::parent(target);
        if !is_folder(folder) {
            let start = target.strip_suffix(&self.claim.path)?;
            let top = format!("{start}{}", self.claim.path.split('/').next()?);
            return rare
                .filter(|_| is_folder(&top) && words::of_name(name).count() > 2)
                .map(|it| vec![it]);
        }
        let close = words::closest(name, paths::children(tree, folder));
        let close = close.map(|name| Evidence::new(format!("The closest name there is `{name}`.")));
        let missing = Evidence::new(format!("The folder `{folder}` has no such entry."));
        Some([missing].into_iter().chain(close).chain(rare).collect())
    }

    /// A skill's own files are here, whatever project it teaches.
    fn is_bundled(self, target: &str) -> bool {
        let Self { reader, claim } = self;
        let skill = reader.document.owner.as_ref().unwrap_or(&reader.document.path);
        let home = skill.strip_suffix("/SKILL.md");
        home.is_some_and(|home| path::is_within(path::parent(path::parent(target)), home))
            && claim.is_file_name()
            && claim.form != Form::Diagram
    }

    /// The folder from which the path exists in another letter case, and its real name.
    fn in_other_case(&self) -> Option<(&str, String)> {
        let Self { reader, claim } = *self;
        let is_definite =
            claim.is_file_name() && (claim.path.contains('/') || claim.form == Form::Import);
        let found = reader.homes.iter().filter(|_| is_definite).find_map(|home| {
            Some((
                *home,
                paths::in_other_case(reader.repo().tree, &path::join(home, &claim.path)?)?,
            ))
        })?;
        (!reader.cues(&claim.at).is_absent).then_some(found)
    }

    fn miscased(self, home: &str, real: &str) -> Option<Hit> {
        let Self { reader, claim } = self;
        let new = paths::relative(home, real);
        // A folder in capitals that the text also uses as a word is a name that the text defines.
        let is_variable = |folder: &str| {
            let is_gap = |c: char| !c.is_alphanumeric() && !"/_".contains(c);
            folder.contains(char::is_uppercase)
                && !folder.contains(char::is_lowercase)
                && !real.split('/').any(|part| part == folder)
                && reader.document.text().split(is_gap).any(|word| word == folder)
        };
        if path::parent(&claim.path).split('/').any(is_variable)
            || rename::is_named_beside(reader.document, &claim.at.span, &new)
        {
            return None;
        }
        let message = format!("`{}` has the wrong letter case: it is `{real}`.", claim.path);
        Some(Hit { repair: self.repair(new, None, false), ..self.hit(Severity::Error, message) })
    }
}
