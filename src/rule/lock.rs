//! `.goldsweep/packs.lock`: where each shared pack came from, and what its copy held.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use toml_edit::Key;

use super::LoadError;
use super::discover::{Folder, RULE_DIR};
use super::read::parse_versioned;
use super::toml_text::toml_string;
use crate::parse::fields::{ConfigErrors, Field};
use crate::tree::limits;

pub(crate) const LOCK_FILE: &str = ".goldsweep/packs.lock";

/// The shared packs, by name.
#[derive(Clone, Default)]
pub(crate) struct Lock(pub(crate) BTreeMap<String, LockedPack>);

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct LockedPack {
    pub(crate) url: String,
    /// `None` follows the default branch.
    pub(crate) reference: Option<String>,
    pub(crate) commit: String,
    /// By their paths in the pack's folder.
    pub(crate) files: BTreeMap<String, LockedFile>,
}

/// A rule's file as it was copied. The two hashes are apart since `promote` and `retire` edit a copy.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct LockedFile {
    pub(crate) id: String,
    /// Of all but `status` and `[retirement]`.
    pub(crate) text: String,
    /// Of those two.
    pub(crate) status: String,
}

/// The root-relative folder of a shared pack's copy.
pub(crate) fn pack_folder(name: &str) -> String {
    format!("{RULE_DIR}/{name}")
}

impl Lock {
    /// Without the file, there are no packs.
    pub(crate) fn load(folder: Folder<'_>) -> Result<Self, Vec<LoadError>> {
        let Some(file) = folder.file(LOCK_FILE, limits::RULE_FILE) else {
            return Ok(Self::default());
        };
        let (file, faults) = (file.map_err(|error| vec![error])?, ConfigErrors::default());
        let read = || {
            let document = parse_versioned(&file, &faults)?;
            let table = Field::root(&document, &faults).table(&["version", "packs"])?;
            table.get("packs").map_or(Some(BTreeMap::new()), |packs| by_key(packs, read_pack))
        };
        match read().filter(|_| faults.is_empty()) {
            Some(packs) => Ok(Self(packs)),
            None => Err(LoadError::all_in(&file, faults)),
        }
    }

    /// The root-relative paths of all copies.
    pub(super) fn paths(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(name, pack)| {
            pack.files.keys().map(move |file| format!("{}/{file}", pack_folder(name)))
        })
    }

    /// One line for each rule, so that a diff shows which ones changed.
    pub(crate) fn render(&self) -> String {
        let mut text =
            "# Written by `goldsweep packs`. Commit it with the rules.\nversion = 1\n".to_owned();
        for (name, LockedPack { url, reference, commit, files }) in &self.0 {
            let name = Key::new(name);
            let _ = writeln!(text, "\n[packs.{name}]");
            for (key, value) in
                [("url", Some(url)), ("ref", reference.as_ref()), ("commit", Some(commit))]
            {
                text.extend(value.map(|value| format!("{key} = {}\n", toml_string(value))));
            }
            let _ = writeln!(text, "\n[packs.{name}.files]");
            for (path, file) in files {
                let [id, rest, status] =
                    [&file.id, &file.text, &file.status].map(|it| toml_string(it));
                let path = Key::new(path);
                let _ =
                    writeln!(text, "{path} = {{ id = {id}, text = {rest}, status = {status} }}");
            }
        }
        text
    }
}

fn by_key<T>(field: Field<'_>, read: fn(Field<'_>) -> Option<T>) -> Option<BTreeMap<String, T>> {
    field.entries()?.into_iter().map(|entry| Some((entry.key.to_owned(), read(entry)?))).collect()
}

fn read_pack(field: Field<'_>) -> Option<LockedPack> {
    let table = field.table(&["url", "ref", "commit", "files"])?;
    let text = |key| table.require(key)?.text().map(str::to_owned);
    Some(LockedPack {
        url: text("url")?,
        reference: table.read("ref", Field::text).map(str::to_owned),
        commit: text("commit")?,
        files: by_key(table.require("files")?, read_file)?,
    })
}

fn read_file(field: Field<'_>) -> Option<LockedFile> {
    let keys = ["id", "text", "status"];
    let table = field.table(&keys)?;
    let [id, text, status] = keys.map(|key| table.require(key)?.text().map(str::to_owned));
    Some(LockedFile { id: id?, text: text?, status: status? })
}
