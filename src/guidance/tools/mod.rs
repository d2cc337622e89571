//! What each agent tool loads and accepts, as its file under `rules/agents/` describes it.

pub(crate) mod format;
mod place;
pub(crate) mod profile;
pub(crate) mod protocol;

use std::sync::LazyLock;

pub(crate) use self::place::Place;
use self::profile::Profile;
use super::role::{Kind, Role, Tool};
use crate::prose::names;
use crate::source::path;

/// The stem and the text of each file.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/agent_tools.rs"));

struct Catalog {
    tools: Vec<(&'static str, Profile)>,
    shared: Profile,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let read = |&(id, text): &(&'static str, &str)| {
        let profile = Profile::read(text);
        debug_assert!(profile.is_ok(), "rules/agents/{id}.toml: {:?}", profile.as_ref().err());
        (id, profile.unwrap_or_default())
    };
    let (mut shared, tools): (Vec<_>, Vec<_>) =
        FILES.iter().map(read).partition(|(id, _)| *id == "shared");
    let mut shared = shared.pop().unwrap_or_default().1;
    for (name, format) in &mut shared.formats {
        tools.iter().filter_map(|(_, tool)| tool.formats.get(name)).for_each(|of| format.add(of));
    }
    Catalog { tools, shared }
});

/// What belongs to no one tool.
pub(crate) fn shared() -> &'static Profile {
    &CATALOG.shared
}

/// The shared profile, then each tool's.
pub(crate) fn profiles() -> impl Iterator<Item = (Option<Tool>, &'static Profile)> {
    [(None, shared())].into_iter().chain(Tool::all().map(|tool| (Some(tool), tool.profile())))
}

/// The variables that tools set to the project's, the skill's or the plugin's folder.
pub(crate) fn variables() -> impl Iterator<Item = &'static str> {
    profiles().flat_map(|(_, profile)| &profile.variables).map(String::as_str)
}

impl Tool {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..CATALOG.tools.len()).map(Self)
    }

    /// By the stem of its file, such as `claude-code`.
    pub(crate) fn named(id: &str) -> Option<Self> {
        CATALOG.tools.iter().position(|tool| tool.0 == id).map(Self)
    }

    pub(crate) fn id(self) -> &'static str {
        CATALOG.tools[self.0].0
    }

    pub(crate) fn profile(self) -> &'static Profile {
        &CATALOG.tools[self.0].1
    }

    pub(crate) fn name(self) -> &'static str {
        &self.profile().name
    }

    /// Whether it puts the file in place of an `@path`. Others leave that to the agent.
    pub(crate) fn expands_imports(self) -> bool {
        self.profile().imports.hops.is_some()
    }

    /// The folders in which it finds skills, the usual one first.
    pub(crate) fn skill_folders(self) -> impl Iterator<Item = &'static str> {
        let places = self.profile().files.iter().chain(&self.profile().also_reads);
        let skills = places.filter(|place| place.kind == Kind::Skill && place.is_loaded());
        skills.filter_map(|place| Some(place.path.split_once("/*")?.0))
    }

    /// Its own settings that may hold hooks, the usual ones first.
    pub(crate) fn hook_places(self) -> impl Iterator<Item = &'static Place> {
        let profile = self.profile();
        profile.files.iter().filter(|place| {
            place.kind == Kind::Settings
                && place.is_loaded()
                && profile.settings.get(place.format()).is_some_and(|it| it.has_hooks)
        })
    }

    /// The entry of its profile by which it would find a file in this role.
    pub(crate) fn place_of(self, role: &Role) -> Option<&'static Place> {
        let profile = self.profile();
        let of_kind = |places: &'static [Place]| places.iter().filter(|it| it.kind == role.kind);
        let fits = |place: &&Place| place.fits(&role.path, role.local_path());
        if role.tool != Some(self) {
            return of_kind(&profile.also_reads).find(fits);
        }
        // Settings and manifests may name files of their own, which are read as the usual ones are.
        of_kind(&profile.files).find(fits).or_else(|| match role.kind {
            Kind::Instructions => of_kind(&profile.files).next(),
            _ if role.is_in_plugin() => of_kind(&profile.plugin.as_ref()?.files).next(),
            _ => None,
        })
    }
}

impl Role {
    /// Its entry in the profile of its own tool.
    pub(crate) fn place(&self) -> Option<&'static Place> {
        self.tool?.place_of(self)
    }

    /// Whether it is a skill that others install, with tools that the repository cannot know: from
    /// a plugin, or from where installers of skills look.
    pub(crate) fn is_published(&self) -> bool {
        let is_offered = self.path.starts_with("skills/") || self.path.as_str() == "SKILL.md";
        self.kind == Kind::Skill
            && (is_offered || self.is_in_plugin())
            && !names::is_template(&self.path)
    }

    /// Whether its tool gets it from a plugin, and not from the project's own set-up.
    pub(crate) fn is_in_plugin(&self) -> bool {
        let local = self.local_path();
        self.tool.map(Tool::profile).is_some_and(|profile| {
            profile.plugin.is_some()
                && !profile.folders.iter().any(|folder| path::is_within(local, folder))
                && !profile.files.iter().any(|place| place.fits(&self.path, local))
                && matches!(
                    self.kind,
                    Kind::Skill | Kind::Command | Kind::Subagent | Kind::Settings
                )
        })
    }
}
