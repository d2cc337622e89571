//! Compares a pack's copy with its lock and with a new version, and plans the writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::copy::{self, Copied};
use super::fetch::Fetched;
use crate::rule::{self, LoadError, LockedFile, LockedPack, Parts, pack_folder};
use crate::source::Source;
use crate::store::FileEdit;
use crate::tree::{self, CONFIG_FILE, limits};

/// A pack's folder as it is now.
pub(crate) struct Installed<'a> {
    name: &'a str,
    /// `None` for a pack that is being added.
    locked: Option<&'a LockedPack>,
    /// The folder's rule files, also those that are no part of the pack.
    files: BTreeMap<String, Local>,
    /// Whether it holds anything else.
    has_others: bool,
}

struct Local {
    bytes: Vec<u8>,
    /// With their hashes. `None` if it does not parse.
    parts: Option<(Parts, [String; 2])>,
}

impl Local {
    fn has_text_of(&self, file: &LockedFile) -> bool {
        self.parts.as_ref().is_some_and(|(_, [text, _])| *text == file.text)
    }

    /// Its parts, if its status is not that of `file`.
    fn other_status(&self, file: &LockedFile) -> Option<&Parts> {
        self.parts.as_ref().filter(|(_, [_, status])| *status != file.status).map(|it| &it.0)
    }
}

/// What becomes of one pack.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) name: String,
    pub(crate) old: Option<LockedPack>,
    /// `None` removes it.
    pub(crate) new: Option<LockedPack>,
    pub(crate) edits: Vec<FileEdit>,
    /// Each rule that is added, renamed, changed, restored or removed: that word, by its id.
    pub(crate) changes: BTreeMap<String, &'static str>,
    /// The status that each rule was given here and keeps, by its id.
    pub(crate) kept: BTreeMap<String, String>,
    /// The edits that are lost, as the user asked.
    pub(crate) discarded: Vec<String>,
    /// The rule files in the folder that are no part of the pack, and stay.
    pub(crate) strangers: Vec<String>,
    pub(crate) skipped: Vec<String>,
}

impl<'a> Installed<'a> {
    pub(crate) fn read(
        root: &Path,
        name: &'a str,
        locked: Option<&'a LockedPack>,
    ) -> Result<Self, LoadError> {
        let shown = pack_folder(name);
        let folder = root.join(&shown);
        let odd = |path: &str, why: &dyn std::fmt::Display| {
            let help = "A pack's folder holds plain files only. Move this out of the way.";
            LoadError::general(format!("cannot use {path}: {why}"), help)
        };
        let mut installed = Self { name, locked, files: BTreeMap::new(), has_others: false };
        match folder.symlink_metadata() {
            Err(_) => return Ok(installed),
            Ok(metadata) if !metadata.is_dir() => return Err(odd(&shown, &"it is not a folder")),
            Ok(_) => {}
        }
        let (entries, problems) = tree::files_on_disk(&folder);
        if let Some(problem) = problems.first() {
            return Err(odd(&shown, &problem.message));
        }
        for entry in entries {
            let path = format!("{shown}/{}", entry.path);
            if !entry.is_file() {
                return Err(odd(&path, &tree::ReadError::NotAFile));
            }
            if !rule::is_rule_file(&entry.path) {
                installed.has_others = true;
                continue;
            }
            let bytes = tree::read_file(&entry.path.under(&folder), limits::RULE_FILE);
            let bytes = bytes.map_err(|error| odd(&path, &error))?;
            let parts = Source::decode(bytes.clone()).and_then(|source| Parts::of(&source));
            let parts = parts.map(|parts| (copy::hashes(&parts), parts)).map(|it| (it.1, it.0));
            installed.files.insert(entry.path.to_string(), Local { bytes, parts });
        }
        Ok(installed)
    }

    fn locked_files(&self) -> impl Iterator<Item = (&'a String, &'a LockedFile)> + use<'a> {
        self.locked.into_iter().flat_map(|pack| &pack.files)
    }

    /// How the copy differs from what was locked, but for the status of its rules.
    pub(crate) fn differences(&self) -> Vec<String> {
        let differs = |(path, file): (&String, &LockedFile)| match self.files.get(path) {
            None => Some(self.tell(path, "was deleted")),
            Some(local) => (!local.has_text_of(file)).then(|| self.tell(path, "was edited")),
        };
        self.locked_files().filter_map(differs).collect()
    }

    fn tell(&self, path: &str, what: &str) -> String {
        format!("{}/{path} {what}", pack_folder(self.name))
    }

    /// What would be lost if `new` were written. A file that is as `new` has it loses nothing, so a
    /// command that was killed before it wrote the lock can be run again.
    fn losses(&self, new: &BTreeMap<String, Copied>) -> Vec<String> {
        let is_there = self.locked_files().any(|(path, _)| self.files.contains_key(path));
        let paths: BTreeSet<_> = self.locked_files().map(|it| it.0).chain(new.keys()).collect();
        let loss = |path: &String| {
            let old = self.locked.and_then(|pack| pack.files.get(path));
            let new = new.get(path).map(|file| &file.locked);
            let what = match self.files.get(path) {
                None => (is_there && old.is_some() && new.is_some()).then_some("was deleted")?,
                Some(local) if old.iter().chain(&new).any(|it| local.has_text_of(it)) => {
                    return None;
                }
                Some(_) if old.is_some() => "was edited",
                Some(_) => "is your own, and the pack now has a file of that name",
            };
            Some(self.tell(path, what))
        };
        paths.into_iter().filter_map(loss).collect()
    }

    /// Whether the folder holds nothing, or just what adding `new` would write.
    fn is_free_for(&self, new: &BTreeMap<String, Copied>) -> bool {
        let is_copy = |(path, local): (&String, &Local)| {
            let is_like =
                |it: &LockedFile| local.has_text_of(it) && local.other_status(it).is_none();
            new.get(path).is_some_and(|file| is_like(&file.locked))
        };
        !self.has_others && self.files.iter().all(is_copy)
    }

    /// The way to `fetched`, or to no pack. Only `force` lets it discard an edit.
    pub(crate) fn plan(&self, fetched: Option<Fetched>, force: bool) -> Result<Plan, LoadError> {
        let mut plan =
            Plan { name: self.name.to_owned(), old: self.locked.cloned(), ..Plan::default() };
        let mut files = BTreeMap::new();
        if let Some(fetched) = fetched {
            (plan.new, plan.skipped, files) =
                (Some(fetched.locked), fetched.skipped, fetched.files);
        }
        if self.locked.is_none() && !self.is_free_for(&files) {
            let message = format!("{} holds files of your own", pack_folder(self.name));
            return Err(LoadError::general(
                message,
                "Add the pack under another name, with --name.",
            ));
        }
        plan.discarded = self.losses(&files);
        if !force && !plan.discarded.is_empty() {
            let list = plan.discarded.join("; ");
            return Err(LoadError::general(
                format!("the copy of `{}` has changes that would be lost: {list}", self.name),
                format!(
                    "Move them to `[rules.\"ID\"]` in {CONFIG_FILE} or to a rule of your own, then pass --force to discard them."
                ),
            ));
        }
        for (path, file) in &files {
            self.plan_file(path, file, &mut plan)?;
        }
        for (path, old) in self.locked_files() {
            let is_heir = |new: &Copied| new.locked.id == old.id || new.aliases.contains(&old.id);
            if !files.values().any(is_heir) {
                plan.changes.insert(old.id.clone(), "removed");
            }
            let gone = self.files.get(path).filter(|_| !files.contains_key(path));
            plan.edits.extend(gone.map(|local| FileEdit {
                path: path.clone(),
                old: Some(local.bytes.clone()),
                new: None,
            }));
        }
        let is_known =
            |path: &String| files.contains_key(path) || self.locked_files().any(|it| it.0 == path);
        let strangers = self.files.keys().filter(|path| !is_known(path));
        plan.strangers = strangers.map(|path| self.tell(path, "is no part of the pack")).collect();
        Ok(plan)
    }

    fn plan_file(&self, path: &str, file: &Copied, plan: &mut Plan) -> Result<(), LoadError> {
        let id = &file.locked.id;
        // A rule may have moved to another file, or have a new id.
        let former = self.locked_files().find(|(_, old)| old.id == *id);
        let former =
            former.or_else(|| self.locked_files().find(|it| file.aliases.contains(&it.1.id)));
        let own = former.and_then(|(path, old)| self.files.get(path)?.other_status(old));
        let own = own.filter(|parts| copy::hashes(parts)[1] != file.locked.status);
        let mut wanted = file.locked.clone();
        let bytes = match own {
            Some(parts) => {
                plan.kept.insert(id.clone(), parts.status.clone());
                [_, wanted.status] = copy::hashes(parts);
                rule::restate(&file.bytes, &parts.status, parts.record.as_deref()).ok_or_else(
                    || {
                        let message =
                            self.tell(path, "cannot keep the status that it was given here");
                        LoadError::general(message, format!("Set it in {CONFIG_FILE} instead."))
                    },
                )?
            }
            None => file.bytes.clone(),
        };
        let local = self.files.get(path);
        let is_current =
            local.is_some_and(|it| it.has_text_of(&wanted) && it.other_status(&wanted).is_none());
        let change = match former {
            None => Some("added"),
            Some((_, old)) if old.id != *id => Some("renamed"),
            Some((old_path, old)) if old_path != path || *old != file.locked => Some("changed"),
            Some(_) => (!is_current).then_some("restored"),
        };
        plan.changes.extend(change.map(|change| (id.clone(), change)));
        plan.edits.extend((!is_current).then(|| FileEdit {
            path: path.to_owned(),
            old: local.map(|local| local.bytes.clone()),
            new: Some(bytes),
        }));
        Ok(())
    }
}
