//! `[dependency]`: banned, required or pinned packages in manifests.

mod load;
mod names;

use rayon::prelude::*;
use regex::Regex;
use strum::VariantArray;

use self::load::Loaded;
use self::names::{NameList, Names};
use super::data::Condition;
use super::{Captures, Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::{Field, Table};
use crate::parse::manifest::{Dependency, Ecosystem, ManifestFormat, Origin, Purpose, Subject};
use crate::source::RelPath;

const DEMANDS: &[&str] = &["ban", "allow", "require", "pinned", "version", "inherited"];
const SELECTORS: &[&str] =
    &["ecosystem", "kinds", "sources", "when", "packages", "except", "skip_inherited"];

struct Dependencies {
    demand: Demand,
    /// Each of these three is empty when the rule does not narrow it.
    ecosystems: Vec<Ecosystem>,
    purposes: Vec<Purpose>,
    origins: Vec<Origin>,
    when: Option<Condition>,
    packages: Option<NameList>,
    except: Option<NameList>,
    skip_inherited: bool,
}

enum Demand {
    /// `ban` and `allow` say this of `packages` and of all but `except`.
    Absent,
    Require(Vec<String>),
    Pinned(bool),
    Version(Regex),
    Inherited(bool),
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&[DEMANDS, SELECTORS].concat())?;
    let ecosystems = choices(table, "ecosystem");
    let purposes = choices(table, "kinds");
    let origins = choices(table, "sources");
    let when = table.read("when", Condition::read);
    let chosen = table.exactly_one(DEMANDS)?;
    let (packages_key, except_key, useless): (_, _, &[&str]) = match chosen.key {
        "ban" => ("ban", "except", &["packages"]),
        "allow" => ("packages", "allow", &["except"]),
        "require" => ("packages", "except", &["packages", "except"]),
        "inherited" => ("packages", "except", &["skip_inherited"]),
        _ => ("packages", "except", &[]),
    };
    for field in useless.iter().filter_map(|key| table.get(key)) {
        let message = format!("`{}` does not go with `{}`", field.key, chosen.key);
        field.key_error::<()>(message, "Remove it.");
    }
    if let Some(field) = table.get("when").filter(|_| ecosystems == [Ecosystem::Go]) {
        field.key_error::<()>("`when` reads JSON and TOML, and go.mod is neither", "Use `files`.");
    }
    let [packages, except] = [packages_key, except_key].map(|key| table.read(key, NameList::read));
    let demand = match chosen.key {
        "require" => Demand::Require(chosen.one_or_more(read_required)?),
        "pinned" => Demand::Pinned(chosen.boolean()?),
        "version" => Demand::Version(chosen.regex()?),
        "inherited" => Demand::Inherited(chosen.boolean()?),
        _ => Demand::Absent,
    };
    let skip_inherited = table.read("skip_inherited", Field::boolean).unwrap_or(false);
    let matcher = Dependencies {
        demand,
        ecosystems,
        purposes,
        origins,
        when,
        packages,
        except,
        skip_inherited,
    };
    matcher.refuse_idle_keys(table);
    Some(Matcher::WholeTree(Box::new(matcher)))
}

fn choices<T: VariantArray + Copy + Into<&'static str>>(table: Table<'_>, key: &str) -> Vec<T> {
    table.read(key, |field| field.one_or_more(Field::variant)).unwrap_or_default()
}

fn read_required(field: Field<'_>) -> Option<String> {
    match names::read_name(field)? {
        name if name.contains('*') => field.error("`require` takes no `*`", "Name the package."),
        name => Some(name.to_owned()),
    }
}

impl Check for Dependencies {
    fn reads(&self, path: &str) -> bool {
        load::ecosystem_of(path).is_some_and(|ecosystem| {
            self.ecosystems.is_empty() || self.ecosystems.contains(&ecosystem)
        })
    }

    fn captures(&self) -> Captures {
        match self.demand {
            Demand::Require(_) => Captures::upper_case(&["PACKAGE"]),
            _ => Captures::upper_case(&["PACKAGE", "VERSION", "KIND"]),
        }
    }

    fn example_path(&self) -> Option<String> {
        let [ecosystem] = self.ecosystems[..] else { return None };
        let is_package = |format: &ManifestFormat| format.subject == Subject::Package(ecosystem);
        ManifestFormat::file_names(is_package).next().map(str::to_owned)
    }
}

impl TreeMatcher for Dependencies {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let [packages, except] = [&self.packages, &self.except]
            .map(|list| list.as_ref().map(|list| list.names(tree_context)));
        if matches!(packages, Some(None)) || matches!(except, Some(None)) {
            return Vec::new();
        }
        let (packages, except) = (packages.flatten(), except.flatten());

        let hits = tree_context.files.par_iter().flat_map_iter(|entry| {
            let loaded = load::load(entry, tree_context);
            let hits =
                loaded.map(|loaded| self.check(&loaded, packages.as_deref(), except.as_deref()));
            hits.into_iter().flatten().map(|hit| (entry.path.clone(), hit))
        });
        hits.collect()
    }
}

impl Dependencies {
    /// Reports the keys that the rule's other keys leave nothing to act on.
    fn refuse_idle_keys(&self, table: Table<'_>) {
        let refuse = |key: &str, why: &str, help: &str| {
            table.read(key, |field| {
                field.key_error::<()>(format!("`{key}` has no effect, since {why}"), help)
            });
        };
        let lacks =
            |ecosystem| !self.ecosystems.is_empty() && !self.ecosystems.contains(&ecosystem);
        if lacks(Ecosystem::Npm) && lacks(Ecosystem::Cargo) {
            for key in ["inherited", "skip_inherited"] {
                refuse(
                    key,
                    "only npm and Cargo entries inherit",
                    "Remove it, or change `ecosystem`.",
                );
            }
        }
        let is_absent = |purpose: &Purpose| match purpose {
            Purpose::Indirect => lacks(Ecosystem::Go),
            Purpose::Workspace => lacks(Ecosystem::Cargo),
            _ => false,
        };
        if !self.purposes.is_empty() && self.purposes.iter().all(is_absent) {
            let help = "`indirect` is Go's, and `workspace` is Cargo's.";
            refuse("kinds", "`ecosystem` has no such dependencies", help);
        }
        if !self.origins.is_empty() && !self.origins.iter().copied().any(has_releases) {
            refuse(
                "pinned",
                "paths and URLs always pass it",
                "Add `registry` or `git` to `sources`.",
            );
        }
    }

    fn check(&self, loaded: &Loaded, packages: Option<&Names>, except: Option<&Names>) -> Vec<Hit> {
        let (manifest, ecosystem) = (&loaded.manifest, loaded.ecosystem);
        let meets = |when: &Condition| {
            manifest.document.as_ref().is_some_and(|document| when.holds(document))
        };
        if !self.when.as_ref().is_none_or(meets) {
            return Vec::new();
        }
        let selected = manifest.dependencies.iter().zip(&loaded.is_resolved).filter(
            |&(dependency, &known)| {
                // A workspace offers its entries by key, so an alias is another entry.
                let name = if matches!(self.demand, Demand::Inherited(_)) {
                    &dependency.key
                } else {
                    &dependency.name
                };
                self.selects(dependency.purpose)
                    && !(self.skip_inherited && dependency.inherits.is_some())
                    && (self.origins.is_empty()
                        || (known && self.origins.contains(&dependency.supply.origin)))
                    && packages.is_none_or(|names| names.holds(ecosystem, name))
                    && !except.is_some_and(|names| names.holds(ecosystem, name))
            },
        );
        if let Demand::Require(names) = &self.demand {
            let present: Vec<_> =
                selected.map(|(dependency, _)| ecosystem.normalise(&dependency.name)).collect();
            let is_missing = |name: &&String| {
                manifest.is_complete && !present.contains(&ecosystem.normalise(name))
            };
            let hit = |name: &String| {
                Hit { identity: Identity::Text(name.clone()), ..Hit::at(0..0) }
                    .capturing("PACKAGE", name)
            };
            return names.iter().filter(is_missing).map(hit).collect();
        }
        let broken = selected
            .filter(|&(dependency, &is_resolved)| self.is_broken_by(dependency, is_resolved));
        broken.map(|(dependency, _)| hit(dependency, ecosystem)).collect()
    }

    fn selects(&self, purpose: Purpose) -> bool {
        if !self.purposes.is_empty() {
            return self.purposes.contains(&purpose);
        }
        match (&self.demand, purpose) {
            (_, Purpose::Indirect) => false,
            // A peer's range says what the package works with, and installs nothing.
            (Demand::Pinned(_), Purpose::Peer) => false,
            (Demand::Require(_) | Demand::Inherited(_), Purpose::Workspace) => false,
            _ => true,
        }
    }

    fn is_broken_by(&self, dependency: &Dependency, is_resolved: bool) -> bool {
        let supply = &dependency.supply;
        match &self.demand {
            Demand::Absent => true,
            Demand::Require(_) => false,
            Demand::Inherited(wanted) => dependency.inherits.is_some() != *wanted,
            Demand::Version(regex) => is_resolved && !regex.is_match(&supply.version),
            Demand::Pinned(wanted) => {
                is_resolved && has_releases(supply.origin) && supply.is_pinned != *wanted
            }
        }
    }
}

fn has_releases(origin: Origin) -> bool {
    matches!(origin, Origin::Registry | Origin::Git)
}

/// The identity leaves the version out, so that an upgrade is no new finding.
fn hit(dependency: &Dependency, ecosystem: Ecosystem) -> Hit {
    let (name, kind) = (&dependency.name, <&str>::from(dependency.purpose));
    let identity = Identity::Text(format!("{}\0{kind}", ecosystem.normalise(name)));
    Hit { identity, ..Hit::at(dependency.span.clone()) }
        .capturing("PACKAGE", name)
        .capturing("VERSION", &dependency.supply.version)
        .capturing("KIND", kind)
}
