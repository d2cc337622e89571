//! What can be run by name: npm scripts, make targets, just recipes, crates and Python entry points.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Runner {
    Node,
    Make,
    Just,
    Cargo,
    Python,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Commands {
    /// It computes or includes names that its text does not show.
    pub(crate) is_open: bool,
    names: BTreeSet<String>,
    /// Make's pattern rules, as what stands before and after the `%`.
    pub(super) patterns: Vec<(String, String)>,
    scripts: BTreeMap<String, String>,
    /// Each recipe with the names that run it.
    recipes: Vec<(Vec<String>, Recipe)>,
    /// Those whose value is plain text.
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    /// What runs before it.
    pub(crate) needs: Vec<String>,
    /// Each keeps its leading `@` or `-`.
    pub(crate) lines: Vec<String>,
}

impl Commands {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub(crate) fn declares(&self, name: &str) -> bool {
        let fits = |(start, end): &(String, String)| name.starts_with(start) && name.ends_with(end);
        self.names.contains(name) || self.patterns.iter().any(fits)
    }

    /// The shell text of an npm script.
    pub(crate) fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name).map(String::as_str)
    }

    /// What runs when no target is named.
    pub(crate) fn first_target(&self) -> Option<&str> {
        let targets = self.recipes.iter().flat_map(|(targets, _)| targets);
        targets.map(String::as_str).find(|name| !name.starts_with('.') && !name.contains('%'))
    }

    /// The value of a variable that is set to plain text.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Each rule for a target or a recipe, as it is written.
    pub(crate) fn rules(&self, name: &str) -> Vec<&Recipe> {
        let is_for = |targets: &[String]| targets.iter().any(|target| self.expand(target) == name);
        self.recipes.iter().filter(|rule| is_for(&rule.0)).map(|rule| &rule.1).collect()
    }

    /// All that the rules for a target or a recipe say, with plain variables filled in.
    pub(crate) fn recipe(&self, name: &str) -> Option<Recipe> {
        let mut whole: Option<Recipe> = None;
        for recipe in self.rules(name) {
            let whole = whole.get_or_insert_default();
            for need in &recipe.needs {
                whole.needs.extend(self.expand(need).split_whitespace().map(str::to_owned));
            }
            whole.lines.extend(recipe.lines.iter().map(|line| self.expand(line).into_owned()));
        }
        whole
    }

    /// Takes in the commands of an included file.
    pub(crate) fn include(&mut self, other: Self) {
        self.is_open |= other.is_open;
        self.names.extend(other.names);
        self.patterns.extend(other.patterns);
        self.recipes.extend(other.recipes);
        for (name, value) in other.variables {
            self.variables.entry(name).or_insert(value);
        }
    }

    pub(super) fn declare(&mut self, name: &str) {
        self.names.insert(name.to_owned());
    }

    pub(super) fn add_script(&mut self, name: &str, text: Option<&str>) {
        self.declare(name);
        self.scripts.extend(text.map(|text| (name.to_owned(), text.to_owned())));
    }

    pub(super) fn start_recipe(&mut self, targets: &str, needs: &str) {
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        self.recipes.push((words(targets), Recipe { needs: words(needs), lines: Vec::new() }));
    }

    /// Adds to the recipe that was started last.
    pub(super) fn add_line(&mut self, line: &str) {
        if let Some((_, recipe)) = self.recipes.last_mut().filter(|_| !line.trim().is_empty()) {
            recipe.lines.push(line.trim().to_owned());
        }
    }

    fn expand<'t>(&self, text: &'t str) -> std::borrow::Cow<'t, str> {
        regex!(r"\$(?:\(([A-Za-z0-9_]+)\)|\{([A-Za-z0-9_]+)\})").replace_all(
            text,
            |found: &regex::Captures<'_>| {
                let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
                self.variables.get(name).map_or(&found[0], String::as_str).to_owned()
            },
        )
    }
}

/// What stands before and after the colon of a rule. `:=` assigns.
pub(super) fn split_rule(line: &str) -> Option<(&str, &str)> {
    let (head, rest) = line.split_once(':')?;
    let rest = rest.trim_start_matches(':');
    (!rest.starts_with('=')).then_some((head, rest.split('#').next().unwrap_or_default()))
}
