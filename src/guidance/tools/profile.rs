//! The tables of a file under `rules/agents/`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::format::Format;
use super::place::Place;
use super::protocol::{Arguments, Entry, Protocol};
use crate::guidance::role::Kind;
use crate::parse::data::JsonDialect;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Profile {
    pub(crate) name: String,
    pub(crate) vendor: String,
    /// Its facts are not from the vendor's own text, so no breach is an error.
    pub(crate) second_hand: bool,
    /// Those that hold nothing but its set-up.
    pub(crate) folders: Vec<String>,
    /// Paths at the root, besides its own files, which suggest that a repository uses it.
    pub(crate) signs: Vec<String>,
    pub(crate) variables: Vec<String>,
    /// Its own. The first that fits counts, and the first of a kind is the usual place.
    pub(crate) files: Vec<Place>,
    /// Shared files, and other tools'.
    pub(crate) also_reads: Vec<Place>,
    /// Paths below any of the `folders`, in the shared profile.
    pub(crate) in_any_folder: Vec<Place>,
    /// The folder of skills that most tools read, in the shared profile.
    pub(crate) common_skills: String,
    pub(crate) limits: Vec<Limit>,
    pub(crate) instructions: Instructions,
    pub(crate) imports: Imports,
    pub(crate) plugin: Option<Plugin>,
    pub(crate) starts: Starts,
    pub(crate) hooks: Hooks,
    pub(crate) settings: BTreeMap<String, Settings>,
    pub(crate) formats: BTreeMap<String, Format>,
}

impl Profile {
    pub(super) fn read(text: &str) -> Result<Self, toml::de::Error> {
        let mut profile: Self = toml::from_str(text)?;
        let heirs = profile.formats.iter();
        let heirs: Vec<_> =
            heirs.filter_map(|(name, it)| Some((name.clone(), it.fields_of.clone()?))).collect();
        for (name, parent) in heirs {
            if let Some(mut format) = profile.formats.remove(&name) {
                profile.formats.get(&parent).into_iter().for_each(|parent| format.add(parent));
                profile.formats.insert(name, format);
            }
        }
        Ok(profile)
    }
}

/// A key of one of the tool's settings files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setting {
    pub(crate) file: String,
    key: Vec<String>,
}

impl Setting {
    pub(crate) fn keys(&self) -> Vec<&str> {
        self.key.iter().map(String::as_str).collect()
    }
}

#[derive(Deserialize)]
pub(crate) struct Limit {
    pub(crate) of: Kind,
    #[serde(flatten)]
    pub(crate) size: Size,
    /// Where a repository may set another.
    pub(crate) setting: Option<Setting>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Size {
    /// A longer file is skipped.
    Bytes(usize),
    /// A folder's instructions, with those above it, are cut here.
    ChainBytes(usize),
    /// The most that is allowed after the front matter.
    Characters(usize),
    /// Only advice, as is the next.
    Lines(usize),
    LinesWithImports(usize),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Instructions {
    /// It takes the first that exists: its own, the shared one, then those of `names`.
    pub(crate) one_per_folder: bool,
    /// Where a repository may give more names of instruction files.
    pub(crate) names: Option<Setting>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Imports {
    /// How deep it follows `@path`, which ends at the next space.
    pub(crate) hops: Option<usize>,
    /// A backslash keeps a space in the path.
    pub(crate) escapes_spaces: bool,
    /// The marks around a path, in a syntax of its own.
    pub(crate) between: Option<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plugin {
    pub(crate) manifest: String,
    /// A list of `plugins`, each with its `source`.
    pub(crate) marketplace: Option<String>,
    /// What shows a plugin that has neither.
    pub(crate) sign: Option<Sign>,
    /// The keys with which those name more files or folders.
    pub(crate) keys: BTreeMap<String, Kind>,
    pub(crate) files: Vec<Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sign {
    pub(crate) path: String,
    pub(crate) holds: String,
}

/// The keys under which settings start programs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Starts {
    /// Tables of MCP servers.
    pub(crate) servers: Vec<String>,
    /// Tables with hooks at any depth.
    pub(crate) hooks: Vec<String>,
    /// In a hook, a line for the shell, or a program if `args` stands beside it.
    pub(crate) lines: Vec<String>,
    /// In a hook, a program.
    pub(crate) programs: Vec<String>,
}

/// The table `hooks` of its settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hooks {
    pub(crate) events: Vec<String>,
    /// There may be more events.
    pub(crate) second_hand: bool,
    pub(crate) other_keys: Vec<String>,
    /// An event holds groups, each with a `matcher` and a list of `hooks`.
    pub(crate) grouped: bool,
    /// What it does about a matcher that is no string, to follow its name.
    pub(crate) wrong_matcher: Option<String>,
    /// Other tools' settings whose hooks it may run too.
    pub(crate) also_runs: Vec<String>,
    pub(crate) entry: Entry,
    /// goldsweep's hook is installed for the first.
    pub(crate) protocols: Vec<Protocol>,
    /// In the shared profile.
    pub(crate) arguments: Arguments,
}

/// One kind of settings file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) dialect: JsonDialect,
    pub(crate) has_hooks: bool,
    pub(crate) unread: Vec<UnreadKey>,
}

/// A key that other tools read in such a file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UnreadKey {
    pub(crate) key: String,
    /// The right key. Beside that one, the other does no harm.
    pub(crate) unless: Option<String>,
    /// To follow the tool's name.
    pub(crate) says: String,
}
