//! Adds, updates and removes shared packs. All is judged in memory before anything is written.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Failure, Project, Selection};
use crate::finding::{Finding, Problem};
use crate::gate::{Baseline, Change, Gate, NoReview, Policy, WEAKENED};
use crate::packs::{self, Address, Fetcher, Installed, Plan};
use crate::retire::{self, Collector, Retirer};
use crate::rule::{
    Folder, LOCK_FILE, LoadError, Lock, Planned, RULE_DIR, Rule, RuleSet, Status, pack_folder,
};
use crate::scan::{Options, Outcome};
use crate::source::{RelPath, path, words};
use crate::store::{Cache, FileEdit, Folders};
use crate::tree::{self, CONFIG_FILE, Entry, Tree, limits};

pub(crate) enum PackRequest<'a> {
    /// `URL[@REF]`, and the name to give it.
    Add(&'a str, Option<&'a str>),
    /// Each is `NAME[@REF]`. None stands for all.
    Update(&'a [String]),
    Remove(&'a [String]),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PackOptions<'a> {
    /// Discard the edits of a copy.
    pub(crate) force: bool,
    pub(crate) is_dry: bool,
    pub(crate) timeout: Duration,
    /// Whether a person is there to answer git and ssh.
    pub(crate) may_prompt: bool,
    /// Told of each pack before it is fetched.
    pub(crate) on_fetch: Option<&'a dyn Fn(&Address)>,
}

/// What a request did, or would do.
#[derive(Default)]
pub(crate) struct PackOutcome {
    pub(crate) plans: Vec<Plan>,
    /// How many findings each of the packs' rules has that the baseline does not accept. A rule that
    /// does not run here is absent.
    pub(crate) findings: BTreeMap<String, usize>,
    /// The packs' rules that the config does not select.
    pub(crate) unselected: BTreeSet<String>,
    /// What `check --since` will report.
    pub(crate) weakenings: Vec<Finding>,
    pub(crate) problems: Vec<Problem>,
}

impl Project {
    /// The lock, with names and addresses that are safe to use and to show.
    pub(crate) fn pack_lock(&self) -> Result<Lock, Failure> {
        Ok(self.locked_addresses()?.0)
    }

    fn locked_addresses(&self) -> Result<(Lock, BTreeMap<String, Address>), Failure> {
        self.ensure_policy_present()?;
        let (mut lock, mut addresses) = (Lock::load(Folder::Disk(&self.root))?, BTreeMap::new());
        for (name, pack) in &mut lock.0 {
            let address = packs::check_name(name)
                .and_then(|()| Address::new(&pack.url, pack.reference.as_deref()));
            let address = address.map_err(|error| {
                let message = format!("{LOCK_FILE} cannot be used for `{name}`: {}", error.message);
                Failure::new(message, "Correct or delete the pack's entry there.")
            })?;
            pack.url.clone_from(&address.url);
            addresses.insert(name.clone(), address);
        }
        Ok((lock, addresses))
    }

    pub(crate) fn change_packs(
        &self,
        request: &PackRequest<'_>,
        options: PackOptions<'_>,
    ) -> Result<PackOutcome, Failure> {
        let root = &self.root.folder;
        let folders =
            Folders { root, home: root.join(path::parent(LOCK_FILE)), parent: root.join(RULE_DIR) };
        if !options.is_dry {
            folders.recover();
        }
        let saved = tree::read_file(&root.join(LOCK_FILE), limits::RULE_FILE).ok();
        let (lock, addresses) = self.locked_addresses()?;
        let PackOptions { timeout, may_prompt, .. } = options;
        let fetcher = Fetcher { root, builtins: &self.builtins, timeout, may_prompt };
        let (mut plans, mut new_lock) = (Vec::new(), lock.clone());
        for (name, address) in self.targets(request, addresses)? {
            address.iter().zip(options.on_fetch).for_each(|(address, tell)| tell(address));
            let fetched = address.map(|address| fetcher.fetch(&name, &address)).transpose()?;
            let plan =
                Installed::read(root, &name, lock.0.get(&name))?.plan(fetched, options.force)?;
            match &plan.new {
                Some(pack) => new_lock.0.insert(name, pack.clone()),
                None => new_lock.0.remove(&name),
            };
            plans.push(plan);
        }
        let edited = plans.iter().filter(|plan| !plan.edits.is_empty());
        let edited: Vec<_> = edited.map(|plan| (plan.name.as_str(), &plan.edits[..])).collect();
        if edited.is_empty() && new_lock.0 == lock.0 {
            return Ok(PackOutcome { plans, ..PackOutcome::default() });
        }
        let description = FileEdit {
            path: path::file_name(LOCK_FILE).to_owned(),
            old: saved,
            new: (!new_lock.0.is_empty()).then(|| new_lock.render().into_bytes()),
        };
        let outcome = self.effect(&plans, &description)?;
        if !options.is_dry {
            folders.write(&edited, &description)?;
        }
        Ok(PackOutcome { plans, ..outcome })
    }

    /// Where to fetch each pack from; nowhere, to remove it.
    fn targets(
        &self,
        request: &PackRequest<'_>,
        mut locked: BTreeMap<String, Address>,
    ) -> Result<BTreeMap<String, Option<Address>>, Failure> {
        let names: Vec<_> = locked.keys().cloned().collect();
        let mut take = |name: &str| {
            let help = match names.iter().any(|known| known == name) {
                true => {
                    return locked.remove(name).ok_or_else(|| {
                        Failure::new(format!("`{name}` is named twice"), "Name it once.")
                    });
                }
                false if names.is_empty() => "Add one with `goldsweep packs add URL`.".to_owned(),
                false => words::suggest(name, names.iter().map(String::as_str)),
            };
            // It may be an address, with a password.
            let shown =
                packs::check_name(name).map_or("of that name".to_owned(), |()| format!("`{name}`"));
            Err(Failure::new(format!("there is no shared pack {shown}"), help))
        };
        match *request {
            PackRequest::Add(text, name) => {
                let start = self.start.strip_prefix(&self.root.folder).map(RelPath::from_native);
                let address =
                    Address::typed(text, &self.root.folder, start.as_deref().unwrap_or(""))?;
                let name = name.unwrap_or(address.default_name()).to_owned();
                self.ensure_name_free(&name, &names)?;
                Ok([(name, Some(address))].into())
            }
            PackRequest::Update(asked) => {
                let target = |text: &String| {
                    let (name, reference) = text.split_once('@').unzip();
                    let name = name.unwrap_or(text);
                    let address = take(name)?;
                    Ok((name.to_owned(), Some(address.at(reference)?)))
                };
                if asked.is_empty() { &names[..] } else { asked }.iter().map(target).collect()
            }
            PackRequest::Remove(asked) => {
                asked.iter().map(|name| take(name).map(|_| (name.clone(), None))).collect()
            }
        }
    }

    fn ensure_name_free(&self, name: &str, locked: &[String]) -> Result<(), Failure> {
        packs::check_name(name)?;
        if let Some(taken) = locked.iter().find(|other| other.eq_ignore_ascii_case(name)) {
            let help = format!(
                "Run `goldsweep packs update {taken}`, with `@REF` for another ref. Or add this one with --name."
            );
            return Err(Failure::new(format!("there is already a pack `{taken}`"), help));
        }
        let beside = self.root.folder.join(RULE_DIR).read_dir().into_iter().flatten().flatten();
        match beside.map(|it| it.file_name()).find(|it| it != name && it.eq_ignore_ascii_case(name))
        {
            Some(twin) => Err(Failure::new(
                format!("{RULE_DIR}/{} differs from `{name}` only in case", twin.display()),
                "Add the pack under another name, with --name.",
            )),
            None => Ok(()),
        }
    }

    /// What the rules would find once `plans` are carried out, and how the gate would be weaker.
    fn effect(&self, plans: &[Plan], lock: &FileEdit) -> Result<PackOutcome, Failure> {
        let edits = plans.iter().flat_map(|plan| {
            let folder = pack_folder(&plan.name);
            plan.edits.iter().map(move |edit| (format!("{folder}/{}", edit.path), edit))
        });
        let edits = edits.chain([(LOCK_FILE.to_owned(), lock)]);
        let edits: Vec<_> = edits.map(|(path, edit)| (RelPath::from(&*path), edit)).collect();
        let before: Planned =
            edits.iter().map(|(path, it)| (path.clone(), it.old.clone())).collect();
        let after: Planned =
            edits.iter().map(|(path, it)| (path.clone(), it.new.clone())).collect();

        let (selection, today) = (Selection::default(), crate::ledger::day(None));
        let mut set = self.load_from(Folder::Planned(&self.root, &after), &selection).map_err(
            |Failure(mut errors)| {
                errors.push(LoadError::general(
                    "the rules would not load after this change, so nothing was written",
                    format!("Correct the above. If {CONFIG_FILE} names a rule that is to go, delete that first."),
                ));
                Failure(errors)
            },
        )?;
        // What does not load today guards nothing, and an update may be its repair.
        let (mut base, _) = self.read_rules(Folder::Disk(&self.root), &selection)?;
        let written =
            after.iter().filter_map(|(path, new)| Some(Entry::in_memory(path, new.as_ref()?)));
        let gone = after.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let tree = Tree::work_tree(&self.root).overlay(written).without(gone);
        let (change, cache) = (Change::of_edit(&tree, &before), Cache::off());
        retire::reactivate(&mut [&mut base], &change.base, &cache, today)?;
        retire::reactivate(&mut [&mut set], &tree, &cache, today)?;

        let options = Options::new(&cache);
        let gate = Gate { set: &set, reviewed: None, reviewer: &NoReview, options, today };
        let baseline = Baseline::load(Folder::Disk(&self.root))?;
        let files = plans.iter().flat_map(|plan| &plan.new).flat_map(|pack| pack.files.values());
        let ids: Vec<_> = files.map(|file| &file.id).collect();
        let rules = ids.iter().filter_map(|id| set.get(id));
        let rules: Vec<&Rule> = rules.filter(|rule| rule.status != Status::Retired).collect();
        let mut found = gate.findings_with(&tree, &rules);
        baseline.apply(&set, &tree, &mut found);
        let count = |id: &str| found.findings.iter().filter(|finding| finding.rule == id).count();
        Ok(PackOutcome {
            plans: Vec::new(),
            findings: rules.iter().map(|rule| (rule.id.clone(), count(&rule.id))).collect(),
            unselected: ids.into_iter().filter(|id| set.get(id).is_none()).cloned().collect(),
            weakenings: weakenings(&change, &base, gate, &tree, &baseline),
            problems: found.problems,
        })
    }
}

fn weakenings(
    change: &Change<'_>,
    base: &RuleSet,
    head: Gate<'_>,
    tree: &Tree,
    baseline: &Baseline,
) -> Vec<Finding> {
    let (collector, nothing, mut outcome) =
        (Collector::default(), Outcome::default(), Outcome::default());
    let retirer = Retirer::new(&collector, &head, tree, &nothing);
    let policy = Policy {
        change,
        base,
        base_baseline: baseline,
        head,
        head_baseline: baseline,
        confirm: &|rule| retirer.confirm(rule),
        baselined: &[],
        moved_out: &[],
        unread_folders: &[],
        former_root: None,
        is_adoption: false,
    };
    base.review(WEAKENED).inspect(|rule| policy.review(rule, false, &mut outcome));
    outcome.findings
}
