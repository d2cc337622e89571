//! Fetches a pack, and refuses all of it unless it is rules that load and pass their examples.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::address::Address;
use super::copy::{self, Copied};
use super::names;
use crate::git::{Download, DownloadError, GitError, Mode, Offered};
use crate::matcher::Builtins;
use crate::repair;
use crate::rule::{self, LoadError, LockedPack, OWNER_DIR, RULE_DIR, Rule, RuleSet, SourceFile};
use crate::source::path;
use crate::store::Scratch;

pub(crate) const DEFAULT_SECONDS: u64 = 120;
const MAX_DOWNLOAD_MIB: u64 = 256;
const MAX_RULES: usize = 500;
const MAX_FILE_KIB: usize = 256;
const MAX_PACK_MIB: u64 = 8;
const MAX_EXAMPLES: usize = 10_000;
const TELL_AUTHORS: &str = "Ask the pack's authors to change that, or name another ref.";

pub(crate) struct Fetcher<'a> {
    pub(crate) root: &'a Path,
    pub(crate) builtins: &'a Builtins,
    /// For fetching and testing one pack.
    pub(crate) timeout: Duration,
    /// Whether a person is there to answer git and ssh.
    pub(crate) may_prompt: bool,
}

pub(crate) struct Fetched {
    pub(crate) locked: LockedPack,
    /// What lies among the pack's rules or beside them, and is not copied.
    pub(crate) skipped: Vec<String>,
    pub(super) files: BTreeMap<String, Copied>,
}

/// One pack on its way.
struct Attempt<'a> {
    fetcher: &'a Fetcher<'a>,
    name: &'a str,
    address: &'a Address,
    deadline: Instant,
}

impl Fetcher<'_> {
    pub(crate) fn fetch(&self, name: &str, address: &Address) -> Result<Fetched, Vec<LoadError>> {
        let deadline = Instant::now() + self.timeout;
        let attempt = Attempt { fetcher: self, name, address, deadline };
        let (commit, contents, skipped) = attempt.download().map_err(|error| vec![error])?;
        let rules = attempt.load(contents)?;
        attempt.test(&rules)?;

        let ids: HashSet<_> = rules
            .values()
            .flat_map(|rule| rule.aliases.iter().chain([&rule.id]))
            .map(String::as_str)
            .collect();
        let copy = |(path, rule): (&String, &Rule)| {
            let copied = copy::of(rule, name, |id| ids.contains(id));
            let refusal = || vec![attempt.refusal(&format!("{path} cannot be given its new id"))];
            Ok((path.clone(), copied.ok_or_else(refusal)?))
        };
        let files: BTreeMap<_, _> = rules.iter().map(copy).collect::<Result<_, Vec<_>>>()?;
        let locked = LockedPack {
            url: address.url.clone(),
            reference: address.reference.clone(),
            commit,
            files: files.iter().map(|(path, file)| (path.clone(), file.locked.clone())).collect(),
        };
        Ok(Fetched { locked, skipped, files })
    }
}

/// The content of each rule file, by its path below the rule folder.
type Contents = Vec<(String, Vec<u8>)>;

impl Attempt<'_> {
    /// The commit, its rule files, and what was left there.
    fn download(&self) -> Result<(String, Contents, Vec<String>), LoadError> {
        let scratch = Scratch::new().map_err(|error| {
            LoadError::general(error.to_string(), "Check TMPDIR, and the free space.")
        })?;
        let download = Download {
            folder: scratch.path(),
            url: &self.address.for_git(self.fetcher.root),
            has_password: self.address.has_password(),
            may_prompt: self.fetcher.may_prompt,
            deadline: self.deadline,
            max_bytes: MAX_DOWNLOAD_MIB << 20,
        };
        let failure = |error| self.failure(error);
        let reference = self.address.reference.as_deref().unwrap_or("HEAD");
        let commit = download.commit(reference).map_err(failure)?;
        let listed = download.list(&commit, path::parent(RULE_DIR)).map_err(failure)?;
        let (wanted, skipped) = self.choose(&listed)?;
        let contents =
            download.read(&commit, RULE_DIR, &wanted, MAX_PACK_MIB << 20).map_err(failure)?;
        if contents.len() < wanted.len() {
            return Err(self.refusal(&format!("its rule files hold more than {MAX_PACK_MIB} MiB")));
        }
        let contents: Contents =
            wanted.iter().map(|file| inner(file).to_owned()).zip(contents).collect();
        match contents.iter().find(|(_, bytes)| bytes.len() > MAX_FILE_KIB << 10) {
            Some((path, _)) => {
                Err(self.refusal(&format!("{path} is larger than {MAX_FILE_KIB} KiB")))
            }
            None => Ok((commit, contents, skipped)),
        }
    }

    /// The rule files, and the paths of what is left out.
    fn choose<'l>(
        &self,
        listed: &'l [Offered],
    ) -> Result<(Vec<&'l Offered>, Vec<String>), LoadError> {
        // To skip a link would be to lose rules in silence.
        let is_on_the_way = |file: &&Offered| {
            path::is_within(&file.path, RULE_DIR) || path::is_within(RULE_DIR, &file.path)
        };
        if let Some(file) = listed.iter().filter(is_on_the_way).find(|it| it.mode != Mode::File) {
            let kind = if file.mode == Mode::Symlink { "symlink" } else { "submodule" };
            return Err(self.refusal(&format!("{} is a {kind}", file.path)));
        }
        let is_rule = |file: &&Offered| !inner(file).is_empty() && rule::is_rule_file(&file.path);
        let (wanted, others): (Vec<_>, Vec<_>) = listed.iter().partition(is_rule);
        if wanted.is_empty() {
            let message = format!("{} has no rule files in {RULE_DIR}", self.address.url);
            return Err(LoadError::general(message, "Check the address and the ref."));
        }
        if wanted.len() > MAX_RULES {
            return Err(self.failure(DownloadError::TooManyFiles));
        }
        names::check_paths(wanted.iter().map(|file| inner(file)))
            .map_err(|why| self.refusal(&why))?;
        let is_missed =
            |file: &String| [RULE_DIR, OWNER_DIR].iter().any(|it| path::is_within(file, it));
        Ok((wanted, others.iter().map(|file| file.path.clone()).filter(is_missed).collect()))
    }

    fn load(&self, contents: Contents) -> Result<BTreeMap<String, Rule>, Vec<LoadError>> {
        let load = |(path, bytes): (String, Vec<u8>)| {
            self.ensure_time().map_err(|error| vec![error])?;
            let file =
                SourceFile::read(&format!("{}:{RULE_DIR}/{path}", self.name), false, Ok(bytes));
            let rule =
                rule::compile_file(file.map_err(|error| vec![error])?, self.fetcher.builtins)?;
            // It could take the place of the check that reports a weakened policy.
            if rule.table == "builtin" {
                return Err(vec![self.refusal(&format!("{path} has a `[builtin]` table"))]);
            }
            Ok((path, rule))
        };
        let (mut rules, mut errors) = (BTreeMap::new(), Vec::new());
        for result in contents.into_par_iter().map(load).collect::<Vec<_>>() {
            match result {
                Ok(rule) => rules.extend([rule]),
                Err(faults) => errors.extend(faults),
            }
        }
        self.judge(errors, "not all of its rules load").map(|()| rules)
    }

    fn test(&self, rules: &BTreeMap<String, Rule>) -> Result<(), Vec<LoadError>> {
        let examples: Vec<_> = rules
            .values()
            .flat_map(|rule| rule.examples.iter().map(move |it| (rule, it)))
            .collect();
        if examples.len() > MAX_EXAMPLES {
            return Err(vec![self.refusal(&format!("it has more than {MAX_EXAMPLES} examples"))]);
        }
        let set = RuleSet::default();
        let failures = examples.into_par_iter().filter_map(|(rule, example)| {
            self.ensure_time().ok()?;
            let (_, message, help) = repair::run_example(&set, rule, example).failure()?;
            let location = Some(Box::new((rule.file.clone(), example.span.clone())));
            Some(LoadError { location, message, help: help.to_owned() })
        });
        self.judge(failures.collect(), "not all of its examples pass")
    }

    /// The first few `errors`, and then what follows from them.
    fn judge(&self, mut errors: Vec<LoadError>, why: &str) -> Result<(), Vec<LoadError>> {
        self.ensure_time().map_err(|error| vec![error])?;
        if errors.is_empty() {
            return Ok(());
        }
        errors.truncate(5);
        errors.extend(errors.iter().any(|it| it.location.is_some()).then(|| self.refusal(why)));
        Err(errors)
    }

    fn ensure_time(&self) -> Result<(), LoadError> {
        if Instant::now() > self.deadline {
            Err(self.failure(DownloadError::TimedOut))
        } else {
            Ok(())
        }
    }

    fn refusal(&self, why: &str) -> LoadError {
        LoadError::general(format!("the pack `{}` was refused: {why}", self.name), TELL_AUTHORS)
    }

    fn failure(&self, error: DownloadError) -> LoadError {
        let url = &self.address.url;
        match error {
            DownloadError::TooManyFiles => {
                self.refusal(&format!("it has more than {MAX_RULES} files"))
            }
            DownloadError::TooLarge => LoadError::general(
                format!("fetching {url} takes more than {MAX_DOWNLOAD_MIB} MiB"),
                "Keep the pack in a repository of its own, or on a server that allows partial clones.",
            ),
            DownloadError::TimedOut => LoadError::general(
                format!(
                    "fetching and testing {url} took more than {} s",
                    self.fetcher.timeout.as_secs()
                ),
                "Check the connection, or allow more with --timeout.",
            ),
            DownloadError::Git(GitError::Failed { command, stderr })
                if command == "rev-parse"
                    || stderr.contains("couldn't find remote ref")
                    || stderr.contains("not our ref") =>
            {
                let what =
                    self.address.reference.as_ref().map_or("default branch".to_owned(), |name| {
                        format!("branch, tag or commit `{name}`")
                    });
                let help = format!("`git ls-remote {url}` lists its refs. Name one after an `@`.");
                LoadError::general(format!("{url} has no {what}"), help)
            }
            DownloadError::Git(GitError::Failed { stderr, .. }) => LoadError::general(
                format!("cannot fetch {url}: {}", self.address.mask(&stderr)),
                "Check that `git ls-remote` reaches it. In CI, git needs credentials that it does not have to ask for.",
            ),
            DownloadError::Git(error) => LoadError::general(error.to_string(), error.help()),
        }
    }
}

/// Its path below the rule folder; empty if it lies elsewhere.
fn inner(file: &Offered) -> &str {
    file.path.strip_prefix(RULE_DIR).and_then(|rest| rest.strip_prefix('/')).unwrap_or_default()
}
