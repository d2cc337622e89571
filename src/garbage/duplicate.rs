//! `garbage/duplicate-helper`: functions that are copies, and the one of them to keep.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Instant;

use rayon::prelude::*;

use super::outline::{self, Kind, Outline, Reach};
use super::survey::{Def, Survey};
use super::{Hits, tokens};
use crate::finding::{Edit, Evidence, Twin};
use crate::matcher::{Hit, Identity};
use crate::parse::embedded::Trees;
use crate::prose;
use crate::repo::imports::Family;
use crate::source::{RelPath, path, words};

/// In tokens of the body. Shorter ones are alike by chance, the more so under different names.
const MIN_SIZE: u32 = 11;
const MIN_SIZE_RENAMED: u32 = 12;
/// A shorter helper is not worth adding to what another package exports.
const MIN_SIZE_TO_EXPORT: u32 = 40;
/// Whoever gave two names in one file to a shorter body meant two things.
const MIN_SIZE_IN_ONE_FILE: u32 = 40;
/// How many of the best copies are tried as the one that all the others may import.
const MAX_KEEPERS: usize = 8;
const MAX_LISTED: usize = 8;

pub(super) fn run(survey: &Survey<'_>) -> Hits {
    let mut alike = Vec::new();
    for &file in &survey.files {
        let functions = survey
            .defs(file)
            .filter(|(_, it)| it.kind == Kind::Function && it.size >= MIN_SIZE && it.shape != 0);
        alike.extend(
            functions
                .filter(|(_, it)| survey.is_repeated(it.shape))
                .map(|(def, it)| (it.shape, def)),
        );
    }
    alike.sort_unstable();
    let earlier = earlier_shapes(survey);
    let mut groups: Vec<Vec<Def>> = alike
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| same.iter().map(|it| it.1).collect())
        .collect();
    groups.retain(|group| group.iter().any(|def| survey.is_concerned(def.0)));
    let groups: Vec<_> = groups
        .into_par_iter()
        .map(|group| within_reach(survey, group))
        .filter(|it| it.len() > 1)
        .collect();
    // Each file is read once, and not by two threads at a time.
    let files: HashSet<_> = groups.iter().flatten().map(|def| def.0).collect();
    files.into_par_iter().for_each(|file| _ = survey.detail(file));
    let hits = groups.into_par_iter().flat_map_iter(|group| {
        let mut copies: BTreeMap<_, Vec<_>> = BTreeMap::new();
        group.into_iter().for_each(|def| copies.entry(survey.identity(def)).or_default().push(def));
        let copies = copies.into_values().filter(|copies| copies.len() > 1);
        copies.flat_map(|copies| hits_of(survey, copies, &earlier)).collect::<Vec<_>>()
    });
    let mut hits: Hits = hits.collect();
    spare_kept(&mut hits);
    hits
}

/// Declines each repair that would take along a function which another one imports.
fn spare_kept(hits: &mut Hits) {
    let with_repair = hits.iter().filter(|(_, hit)| matches!(hit.proposal, Some(Ok(_))));
    let kept: BTreeSet<_> = with_repair.filter_map(|(_, hit)| hit.twin.clone()).collect();
    for (own, hit) in hits {
        let Some(Ok(repair)) = &hit.proposal else { continue };
        let holds_kept = |path: &str, lines: std::ops::Range<usize>| {
            let at = |line| Twin { path: path.to_owned(), line };
            kept.range(at(lines.start)..at(lines.end)).next().is_some()
        };
        let cuts_kept = |path: &str, edits: &[Edit]| {
            let mut cuts =
                edits.iter().filter(|edit| edit.text.is_empty()).map(|edit| &edit.location);
            cuts.any(|cut| holds_kept(path, cut.start.line..cut.end.line))
        };
        let takes_kept = cuts_kept(own.as_str(), &repair.edits)
            || repair.elsewhere.iter().any(|change| {
                cuts_kept(&change.path, &change.edits)
                    || change.deletes.is_some() && holds_kept(&change.path, 0..usize::MAX)
            });
        if takes_kept {
            hit.proposal = Some(Err("it calls a helper whose own copies must go first".to_owned()));
        }
    }
}

/// Those of `group` that could import another of them, or be imported by one.
fn within_reach(survey: &Survey<'_>, mut group: Vec<Def>) -> Vec<Def> {
    let units: Vec<_> = group.iter().map(|def| survey.unit(def.0)).collect();
    let (mut counts, mut names) = (HashMap::new(), HashSet::new());
    for unit in &units {
        *counts.entry(&unit.folder).or_insert(0) += 1;
        names.insert(&unit.name);
    }
    let needed: HashSet<_> =
        units.iter().flat_map(|unit| &unit.dependencies).filter(|it| names.contains(it)).collect();
    let mut units = units.iter();
    group.retain(|def| {
        units.next().is_some_and(|unit| {
            counts[&unit.folder] > 1
                || needed.contains(&unit.name)
                || unit.dependencies.iter().any(|it| needed.contains(it))
        }) && !survey.is_variant(def.0)
            && survey.is_subject(def.0)
    });
    group
}

/// The shapes and the names that each file of the change had at its base.
type Earlier = BTreeMap<RelPath, Vec<(u64, Box<str>)>>;

fn earlier_shapes(survey: &Survey<'_>) -> Earlier {
    let Some(since) = survey.context.since() else { return Earlier::new() };
    let versions = survey.context.known(survey.repo().versions()).flatten();
    let shapes = |path: &RelPath| {
        let (family, old) =
            (outline::family_of(path)?, versions.as_ref()?.text(since.commit, path)?);
        let trees =
            Trees::of(path, old.text(), Instant::now() + survey.context.limits.time_per_file)?;
        let items = Outline::of(family, trees.asts(), &old, true).0.items;
        Some((path.clone(), items.into_iter().map(|item| (item.shape, item.name)).collect()))
    };
    since.paths.par_iter().filter_map(shapes).collect()
}

fn hits_of(survey: &Survey<'_>, mut copies: Vec<Def>, earlier: &Earlier) -> Hits {
    copies.retain(|&def| {
        let namesakes = survey.defs(def.0).filter(|(_, it)| it.name == survey.item(def).name);
        namesakes.count() == 1 && !survey.stands_alone(def.0)
    });
    // A reason on one copy is about the others too.
    if copies.len() < 2
        || copies.len() == 2
            && copies.iter().any(|&def| prose::says_kept_apart(&survey.remarks(def)))
    {
        return Hits::new();
    }
    copies.retain(|&def| !prose::says_kept_apart(&survey.remarks(def)));
    let new = new_ones(survey, &copies, earlier);
    // Which of the old ones is kept may change with a change, and that is no fault of it.
    let is_due = |def: &Def| survey.context.since().is_none() || new.contains(def);
    if !copies.iter().any(is_due) {
        return Hits::new();
    }
    let users: HashMap<_, _> =
        copies.iter().map(|&def| (def, survey.users(def).unwrap_or_default())).collect();
    let versions = survey.context.known(survey.repo().versions()).flatten();
    copies.sort_by_cached_key(|&def| {
        let item = survey.item(def);
        let is_exported = item.reach != Reach::Private;
        let importers = users[&def]
            .iter()
            .filter(|&&it| {
                !survey.is_test(it) && (is_exported || survey.family(it) == Some(Family::Python))
            })
            .count();
        let is_used = item.is_named_here || !users[&def].is_empty();
        let age =
            versions.as_ref().map(|it| it.age(survey.repo().cache, survey.path(def.0), &item.name));
        let is_shared = !survey.outline(def.0).is_program && survey.is_imported(def.0);
        (
            new.contains(&def),
            Reverse((survey.is_exposed(def), importers, is_used, is_shared, is_exported, age)),
            def,
        )
    });

    let shipped = shipped_together(survey, &copies);
    let forbids = |from: Def, to: Def| {
        from.0 != to.0 && (survey.context.forbids)(survey.path(from.0), survey.path(to.0))
    };
    let keeper = |own: &Vec<Def>| {
        let is_allowed = |kept: &&Def| {
            own.iter().all(|&copy| !forbids(copy, **kept) && survey.may_reach(copy.0, kept.0))
        };
        let mut best = own.iter().take(MAX_KEEPERS).filter(|it| !new.contains(it));
        let is_below = |kept: &&Def| !own.iter().any(|copy| survey.depends_on(kept.0, copy.0));
        let below = best.clone().find(|it| is_allowed(it) && is_below(it));
        *below.or_else(|| best.find(is_allowed)).unwrap_or(&own[0])
    };
    let keepers: Vec<_> = shipped.iter().map(keeper).collect();
    let is_offered = |def: &&Def| {
        !new.contains(def)
            && (survey.item(**def).reach == Reach::Public
                || survey.item(**def).size >= MIN_SIZE_TO_EXPORT)
    };
    let offered: HashMap<_, _> = keepers
        .iter()
        .filter(is_offered)
        .map(|&def| (survey.unit(def.0).name.clone(), def))
        .collect();
    let below = |own: Def| {
        let unit = survey.unit(own.0);
        unit.dependencies
            .iter()
            .filter_map(|name| offered.get(name).copied())
            .filter(|&it| it != own)
            .collect::<Vec<_>>()
    };
    let mut hits = Hits::new();
    for (own, &local) in shipped.iter().zip(&keepers) {
        let kept = below(local).into_iter().find(|&it| below(it).is_empty()).unwrap_or(local);
        let is_finding = |copy: &&Def| {
            let squeezed = |def: Def| tokens::squeezed(&survey.item(def).name);
            **copy != kept && is_due(copy) && (copy.0 != kept.0 || survey.item(kept).size >= MIN_SIZE_IN_ONE_FILE)
                && (survey.item(kept).size >= MIN_SIZE_RENAMED || squeezed(**copy) == squeezed(kept))
                && !(forbids(**copy, kept) && forbids(kept, **copy))
                && survey.may_reach(copy.0, kept.0)
                && (copy.0 == kept.0 || !survey.is_script(copy.0) || !survey.is_script(kept.0))
                && (squeezed(**copy) == squeezed(kept) || ![**copy, kept].iter().all(|&it| is_part_of_a_component(survey, it)))
                // Two published names for one thing must both stay.
                && !(survey.is_exposed(**copy) && squeezed(**copy) != squeezed(kept))
        };
        let found: Vec<_> = own.iter().filter(is_finding).copied().collect();
        hits.extend(found.iter().map(|&copy| hit(survey, copy, kept, &found, &users)));
    }
    hits
}

/// As `SheetHeader` is of `sheet.tsx`. Such parts are there to be restyled one by one.
fn is_part_of_a_component(survey: &Survey<'_>, def: Def) -> bool {
    let name = &survey.item(def).name;
    matches!(path::extension(survey.path(def.0)), Some("tsx" | "jsx"))
        && name.starts_with(char::is_uppercase)
        && tokens::squeezed(name).starts_with(&tokens::squeezed(survey.stem(def.0)))
}

/// Groups `copies`, in their order, by the code that they could be shared in.
fn shipped_together(survey: &Survey<'_>, copies: &[Def]) -> Vec<Vec<Def>> {
    let mut by_unit: BTreeMap<_, Vec<Vec<Def>>> = BTreeMap::new();
    for &def in copies {
        let groups = by_unit.entry(survey.unit(def.0).folder.clone()).or_default();
        let is_joined = |group: &&mut Vec<Def>| {
            survey.may_reach(def.0, group[0].0) || survey.may_reach(group[0].0, def.0)
        };
        match groups.iter_mut().find(is_joined) {
            Some(group) => group.push(def),
            None => groups.push(vec![def]),
        }
    }
    by_unit.into_values().flatten().collect()
}

/// The copies that the change has added. One that it has only moved is not new.
fn new_ones(survey: &Survey<'_>, copies: &[Def], earlier: &Earlier) -> Vec<Def> {
    let Some(&first) = copies.first() else { return Vec::new() };
    let shape = survey.item(first).shape;
    let changed: Vec<_> =
        copies.iter().copied().filter(|def| earlier.contains_key(survey.path(def.0))).collect();
    if changed.len() <= earlier.values().flatten().filter(|it| it.0 == shape).count() {
        return Vec::new();
    }
    let is_new =
        |def: &Def| !earlier[survey.path(def.0)].contains(&(shape, survey.item(*def).name.clone()));
    changed.into_iter().filter(is_new).collect()
}

fn hit(
    survey: &Survey<'_>,
    copy: Def,
    kept: Def,
    all: &[Def],
    users: &HashMap<Def, Vec<usize>>,
) -> (RelPath, Hit) {
    let (own, other, (path, line)) = (survey.item(copy), survey.item(kept), survey.place(kept));
    let mut evidence = vec![survey.evidence(
        kept,
        match users[&kept].len() {
            0 => format!("Keep `{}`, which no other file uses yet.", other.name),
            count => format!(
                "Keep `{}`, which is used in {}.",
                other.name,
                words::count(count, "other file")
            ),
        },
    )];
    let others = all.iter().filter(|&&def| def != copy);
    evidence.extend(
        others.take(MAX_LISTED).map(|&def| {
            survey.evidence(def, format!("`{}` is another copy.", survey.item(def).name))
        }),
    );
    evidence.extend(
        (all.len() > MAX_LISTED + 1)
            .then(|| Evidence::new(format!("There are {} copies in all.", all.len() + 1))),
    );
    // Nothing says that the file of a copy without users is a good home for it.
    let advice = match copy.0 != kept.0 && users[&kept].is_empty() {
        true => "Share one, from there or from a common module.",
        false => "Use that one.",
    };
    let hit = Hit {
        message: Some(format!(
            "`{}` is a copy of `{}` in {path}:{line}. {advice}",
            own.name, other.name
        )),
        identity: Identity::Text(own.name.to_string()),
        evidence,
        proposal: Some(survey.merge(copy, kept)),
        twin: Some(Twin { path, line }),
        ..Hit::at(own.name_span())
    };
    (survey.path(copy.0).clone(), hit)
}
