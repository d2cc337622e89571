//! The repository's own linters, and their checks that say what a lesson says.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::candidate::RuleCandidate;
use super::shapes::Form;
use crate::parse::grammar;
use crate::source::path;
use crate::tree::{Tree, limits};

static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| toml::from_str(include_str!("linters.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct Tools {
    tool: Vec<Tool>,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    languages: Vec<String>,
    /// A file's name, which may end in `*`, and perhaps a text that the file must hold.
    settings: Vec<String>,
    checks: Vec<Check>,
}

#[derive(Deserialize)]
struct Check {
    check: String,
    r#match: Option<String>,
    ban: Option<String>,
    #[serde(default)]
    forms: Vec<String>,
}

pub(super) struct Setting {
    pub(super) tool: &'static str,
    pub(super) check: &'static str,
    /// The file that configures the tool for the corrected code.
    pub(super) file: String,
    /// The list to which the name would be added, if the check is a list of forbidden names.
    pub(super) ban: Option<&'static str>,
}

pub(super) fn setting_for(candidate: &RuleCandidate, tree: &Tree) -> Option<Setting> {
    let language = grammar::name_of(candidate.language?);
    let edit =
        format!("{} -> {}", candidate.before, candidate.after.as_deref().unwrap_or_default());
    let is_imported = candidate
        .imports
        .iter()
        .any(|import| Some(&import.local) == candidate.head.as_ref() && !import.is_relative);
    let is_whole_name = candidate.form == Form::Rename || candidate.before.ends_with("($$$ARGS)");
    let form = match candidate.form {
        Form::Import => "import",
        Form::Rename | Form::Rewrite | Form::DeletedCall
            if is_imported && is_whole_name && candidate.matcher["rule"].get("not").is_none() =>
        {
            "imported-name"
        }
        _ => "",
    };
    let fits = |check: &&Check| match &check.r#match {
        Some(regex) => Regex::new(regex).is_ok_and(|regex| regex.is_match(&edit)),
        None => check.forms.iter().any(|known| known == form),
    };
    TOOLS.tool.iter().filter(|tool| tool.languages.iter().any(|known| known == language)).find_map(
        |tool| {
            let check = tool.checks.iter().find(fits)?;
            let file = settings_of(tool, tree, &candidate.instances.first()?.path)?;
            Some(Setting { tool: &tool.name, check: &check.check, file, ban: check.ban.as_deref() })
        },
    )
}

fn settings_of(tool: &Tool, tree: &Tree, file: &str) -> Option<String> {
    let configures = |config: &str| {
        tool.settings.iter().any(|form| {
            let (name, text) = form.split_once(' ').unwrap_or((form, ""));
            let own = path::file_name(config);
            name.strip_suffix('*').map_or(own == name, |start| own.starts_with(start))
                && (text.is_empty() || tree.text_of(config, limits::SETTINGS).text().contains(text))
        })
    };
    path::ancestors(file).find_map(|folder| {
        let mut files =
            tree.below(folder).iter().filter(|entry| path::parent(&entry.path) == folder);
        files.find(|entry| configures(&entry.path)).map(|entry| entry.path.to_string())
    })
}
