//! `goldsweep packs`, with real git over `file://` and paths. No other transport is allowed.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project, Run};

const LOCK: &str = ".goldsweep/packs.lock";
const COPY: &str = ".goldsweep/rules/acme/no-old.toml";

/// A pack's repository, and one that uses it.
struct Pair {
    pack: Project,
    user: Project,
}

impl Pair {
    fn new() -> Self {
        let (pack, user) = (Project::new(), Project::new());
        pack.rule("no-old", NO_OLD).rule("web/no-console", NO_CONSOLE).commit("Start");
        user.write("goldsweep.toml", "").write("a.ts", "old(1);\nold(2);\n").commit("Start");
        Self { pack, user }
    }

    fn added() -> Self {
        let pair = Self::new();
        pair.add("").exits(0);
        pair.user.commit("Add the pack");
        pair
    }

    fn url(&self) -> String {
        format!("file://{}", self.pack.root().display())
    }

    fn packs(&self, args: &[&str]) -> Run {
        Run::of(self.user.command().arg("packs").args(args).env("GIT_ALLOW_PROTOCOL", "file"))
    }

    fn add(&self, suffix: &str) -> Run {
        self.packs(&["add", &format!("{}{suffix}", self.url()), "--name", "acme"])
    }

    /// Has git take the pack's repository for `address`.
    fn alias(&self, address: &str) {
        let config = format!("[url \"{}\"]\ninsteadOf = {address}\n", self.url());
        self.user.write("../home/.gitconfig", config);
    }

    /// Asserts that `run` exits with 2, says `why`, and writes nothing.
    #[track_caller]
    fn refuses(&self, why: &str, run: impl FnOnce() -> Run) -> Run {
        let before = files_below(&self.user.root());
        let run = run().exits(2).says(why);
        assert_eq!(files_below(&self.user.root()), before);
        run
    }

    fn reword(&self) {
        let path = ".goldsweep/rules/no-old.toml";
        self.pack.write(path, self.pack.read(path).replace("Call", "Do call")).commit("Reword");
    }

    /// Commits a rule folder that `git add` would refuse. `BLOB` stands for a valid rule.
    fn craft(&self, listing: &str) {
        let make = |listing: String| {
            let mut git = self.pack.program("git");
            git.args(["mktree", "--missing"]).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut child = git.spawn().unwrap();
            child.stdin.take().unwrap().write_all(listing.as_bytes()).unwrap();
            String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().trim().to_owned()
        };
        let blob = self.pack.git(&["hash-object", ".goldsweep/rules/no-old.toml"]);
        let inner = make(format!("100644 blob {blob}\tx.toml\n"));
        let rules = make(listing.replace("BLOB", &blob).replace("TREE", &inner) + "\n");
        let home = make(format!("040000 tree {rules}\trules\n"));
        let top = make(format!("040000 tree {home}\t.goldsweep\n"));
        let commit = self.pack.git(&["commit-tree", "-m", "Crafted", &top]);
        self.pack.git(&["update-ref", "HEAD", &commit]);
    }
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let walk = walk.standard_filters(false).filter_entry(|it| it.file_name() != ".git").build();
    walk.map(|it| it.unwrap().into_path()).map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn a_pack_is_copied_under_its_name_and_runs_offline() {
    let pair = Pair::new();
    pair.pack
        .write(".goldsweep/rules/README.md", "Hello")
        .write(".goldsweep/rules/run.sh", "false");
    let commit = pair.pack.write(".goldsweep/owners/x.toml", "run = 'false'").commit("More");
    let before = files_below(&pair.user.root());
    pair.packs(&["add", &pair.url(), "--dry-run"])
        .exits(0)
        .says("Would add `repo`")
        .says("2 findings");
    assert_eq!(files_below(&pair.user.root()), before);

    pair.add("")
        .exits(0)
        .says("added acme/no-old 2 findings")
        .says("not .goldsweep/owners/x.toml, .goldsweep/rules/README.md, .goldsweep/rules/run.sh")
        .says("`goldsweep check --select \"acme/*\"`");
    assert_eq!(
        pair.user.git(&["status", "--porcelain", "-uall"]),
        format!("?? {LOCK}\n?? {COPY}\n?? .goldsweep/rules/acme/web/no-console.toml")
    );
    assert!(pair.user.read(LOCK).contains(&commit));
    pair.refuses("already a pack `acme`", || pair.add(""));
    pair.packs(&["update"]).exits(0).says("`acme` is up to date");

    drop(pair.pack);
    let found = pair.user.check(&[]).exits(1).findings();
    assert_eq!(found, ["a.ts:1:1 acme/no-old", "a.ts:2:1 acme/no-old"]);
    pair.user.run(&["test"]).exits(0).says("2 passed");
    pair.user.run(&["baseline", "--select", "acme/*"]).exits(0);
    assert_eq!(pair.user.check(&["--since", "HEAD"]).exits(0).findings(), NONE);
    pair.user.run(&["packs", "list"]).exits(0).says("acme: 2 rules from file://");
}

#[test]
fn a_pack_that_the_config_leaves_out_says_so() {
    let pair = Pair::new();
    pair.user.write("goldsweep.toml", "select = ['ai/*']");
    pair.add("").exits(0).says("left out by goldsweep.toml").says("add \"acme/*\" to `select`");
}

#[test]
fn every_kind_of_ref_is_followed_whether_or_not_the_server_filters() {
    for filters in ["true", "false"] {
        let pair = Pair::new();
        pair.pack.git(&["config", "uploadpack.allowFilter", filters]);
        let first = pair.pack.git(&["rev-parse", "HEAD"]);
        pair.pack.git(&["tag", "-a", "-m", "One", "rules@1.0"]);
        pair.pack.git(&["branch", "release/1"]);
        pair.reword();
        for reference in ["rules@1.0", "release/1", &first, &first[..8]] {
            pair.add(&format!("@{reference}")).exits(0);
            assert!(
                pair.user
                    .read(LOCK)
                    .contains(&format!("ref = \"{reference}\"\ncommit = \"{first}\""))
            );
            pair.packs(&["update"]).exits(0).says("up to date");
            pair.packs(&["update", "acme@HEAD"]).exits(0).says("changed acme/no-old");
            assert!(
                pair.user.read(COPY).contains("Do call") && !pair.user.read(LOCK).contains("ref =")
            );
            pair.packs(&["remove", "acme"]).exits(0).says("removed acme/no-old");
            assert_eq!(pair.user.git(&["status", "--porcelain", "--ignored"]), "");
        }
        for absent in ["v9", "abcdef12", &"1".repeat(40)] {
            let why = format!("has no branch, tag or commit `{absent}`");
            pair.refuses(&why, || pair.add(&format!("@{absent}")));
        }
    }
}

#[test]
fn every_kind_of_address_reaches_the_pack() {
    let pair = Pair::new();
    pair.pack.git(&["tag", "v1"]);
    pair.alias("git@host.invalid:a/b.git");
    pair.packs(&["add", "git@host.invalid:a/b.git@v1"]).exits(0).says("added b/no-old");

    // A relative path is kept from the root, wherever it was typed.
    let clone = pair.user.outside("me@work/my rules");
    pair.pack.git(&["clone", "-q", "--bare", ".", clone.to_str().unwrap()]);
    let mut command = pair.user.write("src/x", "").command();
    command.current_dir(pair.user.root().join("src"));
    Run::of(command.args(["packs", "add", "../../me@work/my rules@v1", "--name", "near"])).exits(0);
    assert!(pair.user.read(LOCK).contains("url = \"../me@work/my rules\"\nref = \"v1\""));

    let other = Project::plain();
    other.git(&["init", "-q", "--object-format=sha256"]);
    other.rule("no-old", NO_OLD).commit("Start");
    pair.packs(&["add", other.root().to_str().unwrap(), "--name", "long"]).exits(0);
    assert_eq!(pair.packs(&["update"]).exits(0).stdout.matches("up to date").count(), 3);
}

#[test]
fn no_address_or_lock_runs_a_program_or_leaves_the_rule_folder() {
    let pair = Pair::added();
    let (lock, mark) = (pair.user.read(LOCK), pair.user.outside("ran"));
    let touch = format!("touch {}", mark.display());
    pair.user.write("../home/.gitconfig", "[protocol]\nallow = always\n");
    for (url, why) in [
        (format!("ext::sh -c {}", touch.replace(' ', "% ")), "would run a program"),
        ("fd::0".to_owned(), "would run a program"),
        ("helper://a/b".to_owned(), "has a scheme other than"),
        (format!("--upload-pack={touch}"), "starts with `-`"),
        ("ssh://-oProxyCommand=false/a".to_owned(), "no valid host"),
        ("git@host.invalid:-a".to_owned(), "no valid host and path"),
    ] {
        pair.refuses(why, || pair.packs(&["add", "--name", "b", "--", &url]));
        pair.user.write(LOCK, lock.replace(&pair.url(), &url));
        pair.refuses(why, || pair.packs(&["update"]));
        pair.user.write(LOCK, &lock);
    }
    for reference in ["--upload-pack=false", "a:b", "+main", "*", "a..b", ""] {
        pair.refuses("not the name of a branch", || {
            pair.packs(&["update", &format!("acme@{reference}")])
        });
    }
    pair.user.write(LOCK, lock.replace("commit =", "ref = '--upload-pack=false'\ncommit ="));
    pair.refuses("not the name of a branch", || pair.packs(&["update"]));
    pair.user.write(LOCK, lock.replace("packs.acme", "packs.'../..'"));
    pair.refuses("cannot be a pack's name", || pair.packs(&["remove", "../..", "--force"]));
    pair.user.write(LOCK, lock.replace("\"no-old.toml\"", "'../../../goldsweep.toml'"));
    pair.packs(&["remove", "acme", "--force"]).exits(0);
    assert!(pair.user.root().join("goldsweep.toml").exists() && !mark.exists());
}

#[test]
fn credentials_are_used_and_neither_kept_nor_shown() {
    let (pair, secret) = (Pair::new(), ["plain", "word"].concat());
    let url = format!("https://me:{secret}@host.invalid/a/b.git");
    let mut runs = vec![
        pair.refuses("cannot fetch https://host.invalid/a/b.git", || pair.packs(&["add", &url])),
    ];
    for odd in [
        format!("https://{secret}@host.invalid/b"),
        format!("https://me:{secret}/x@host.invalid/b"),
        format!("https://host.invalid/b?key={secret}"),
        format!("me:{secret}@host.invalid:b"),
    ] {
        runs.extend(["add", "update"].map(|verb| pair.packs(&[verb, &odd]).exits(2)));
    }
    pair.alias(&url);
    runs.push(pair.packs(&["add", &url]).exits(0).says("used once, and not kept"));
    assert!(pair.user.read(LOCK).contains("url = \"https://host.invalid/a/b.git\""));
    assert!(!format!("{runs:?}").contains(&secret), "{runs:#?}");
}

#[test]
fn ssh_is_kept_from_prompting_and_from_hanging() {
    let pair = Pair::new();
    // This stands for ssh, and connects to nothing.
    let add = |script: &str| {
        let mut command = pair.user.command();
        command.env("GIT_SSH_COMMAND", format!("{script} #")).env("GIT_SSH_VARIANT", "simple");
        Run::of(command.args(["packs", "add", "git@host.invalid:b", "--timeout", "3"]))
    };
    pair.refuses("prompts: 0 force", || {
        add("echo prompts: $GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE >&2")
    });
    pair.refuses("took more than 3 s", || add("read -r line"));
}

#[test]
fn a_pack_that_is_not_plain_working_rules_is_refused_whole() {
    let pair = Pair::new();
    let many: Vec<_> = (0..501).map(|n| format!("100644 blob BLOB\tr{n}.toml")).collect();
    for (listing, why) in [
        ("120000 blob BLOB\ta.toml", "a.toml is a symlink"),
        (&format!("160000 commit {}\tmore", "1".repeat(40)), "more is a submodule"),
        ("100644 blob BLOB\ta.toml\n100644 blob BLOB\tA.toml", "one name on macOS"),
        ("040000 tree TREE\ta\n040000 tree TREE\tA", "one name on macOS"),
        ("040000 tree TREE\t..", "not a path that every system can hold"),
        ("040000 tree TREE\t.git", "not a path that every system can hold"),
        ("100644 blob BLOB\tnul.toml", "not a path that every system can hold"),
        ("100644 blob BLOB\t\"..\\\\a.toml\"", "not a path that every system can hold"),
        ("040000 tree TREE\ta\n040000 tree TREE\tb", "the id `acme/x` is already taken"),
        ("100644 blob BLOB\tREADME.md", "has no rule files"),
        (&many.join("\n"), "more than 500 files"),
    ] {
        pair.craft(listing);
        pair.refuses(why, || pair.add(""));
    }
    let comment = |kib: usize| format!("#{}\n{NO_OLD}", "x".repeat(kib << 10));
    for (text, why) in [
        ("message = ".to_owned(), "not all of its rules load"),
        (NO_OLD.replace("good = [\"fresh", "good = [\"old"), "not all of its examples pass"),
        ("message = 'm'\nbuiltin.check = 'policy-weakened'".to_owned(), "has a `[builtin]` table"),
        (format!("{NO_OLD}[[owner]]\ntool = 'a'\ncheck = 'b'\nrun = 'false'"), "unknown key `run`"),
        (comment(256), "larger than 256 KiB"),
        (comment(9000), "more than 8 MiB"),
    ] {
        pair.pack.rule("bad", &text).commit("Break it");
        pair.refuses(why, || pair.add(""));
    }
}

#[test]
fn a_name_takes_nothing_over() {
    let pair = Pair::new();
    pair.user.rule("mine/own", NO_OLD).write(".goldsweep/rules/notes/a.txt", "");
    pair.user.link(".goldsweep/rules/linked", "mine");
    for (name, why) in [
        ("python", "built-in pack"),
        ("GC", "built-in pack"),
        ("ai", "built-in pack"),
        ("../a", "cannot be a pack's name"),
        ("mine", "holds files of your own"),
        ("notes", "holds files of your own"),
        ("Mine", "only in case"),
        ("linked", "not a folder"),
    ] {
        pair.refuses(why, || pair.packs(&["add", &pair.url(), "--name", name]));
    }
}

#[test]
fn an_edit_is_lost_only_by_force_and_other_line_ends_are_no_edit() {
    let pair = Pair::added();
    let (user, copy) = (&pair.user, pair.user.read(COPY));
    user.write(COPY, format!("\u{feff}{}", copy.replace('\n', "\r\n")));
    user.write(LOCK, user.read(LOCK).replace('\n', "\r\n"));
    pair.packs(&["update"]).exits(0).says("up to date");

    pair.reword();
    user.write(COPY, format!("# Mine\n{copy}"));
    pair.packs(&["list"]).exits(0).says("no-old.toml was edited");
    pair.refuses("no-old.toml was edited", || pair.packs(&["update"]));
    pair.refuses("no-old.toml was edited", || pair.packs(&["remove", "acme"]));
    user.remove(COPY);
    pair.refuses("no-old.toml was deleted", || pair.packs(&["update"]));

    user.write(COPY, "not TOML")
        .rule("acme/mine", NO_CONSOLE)
        .write(".goldsweep/rules/acme/notes", "n");
    pair.packs(&["update", "--force"])
        .exits(0)
        .says("discards")
        .says("mine.toml is no part of the pack");
    assert_eq!(user.read(COPY), copy.replace("Call", "Do call"));
    pair.pack.rule("mine", NO_OLD).commit("A namesake");
    pair.refuses("mine.toml is your own", || pair.packs(&["update"]));
    pair.packs(&["remove", "acme"]).exits(0);
    assert_eq!(
        user.git(&["ls-files", "-o"]),
        ".goldsweep/rules/acme/mine.toml\n.goldsweep/rules/acme/notes"
    );
}

#[test]
fn an_update_that_fails_changes_nothing_and_one_that_was_killed_can_be_run_again() {
    let pair = Pair::added();
    let (user, other) = (&pair.user, Project::new());
    other.rule("a", NO_CONSOLE).commit("Start");
    pair.packs(&["add", other.root().to_str().unwrap(), "--name", "zeta"]).exits(0);
    pair.reword();
    other.rule("a", "broken").commit("Break it");
    pair.refuses("`zeta` was refused", || pair.packs(&["update"]));

    // This fails while the new folder is being put together.
    user.link(".goldsweep/rules/acme/.git", "nowhere");
    pair.refuses("not a regular file", || pair.packs(&["update", "acme"]));
    user.remove(".goldsweep/rules/acme/.git");

    // Killed between the folder and the lock.
    let old_lock = user.read(LOCK);
    pair.packs(&["update", "acme"]).exits(0);
    let done = files_below(&user.root());
    user.write(LOCK, old_lock).write(".goldsweep/.goldsweep-folders.tmp/new/acme/a.toml", "");
    pair.packs(&["update", "acme"]).exits(0);
    assert_eq!(files_below(&user.root()), done);

    // Killed between two renames, where folders cannot be exchanged.
    let aside = user.root().join(".goldsweep/.goldsweep-folders.tmp/aside");
    fs::create_dir_all(&aside).unwrap();
    fs::rename(user.root().join(".goldsweep/rules/acme"), aside.join("acme")).unwrap();
    pair.packs(&["update", "acme"]).exits(0).says("up to date");
}

#[test]
fn a_status_that_was_given_here_outlives_updates() {
    let pair = Pair::new();
    pair.pack.rule("no-old", &format!("status = 'trial'{NO_OLD}")).commit("On trial");
    pair.add("").exits(0);
    let user = &pair.user;
    user.run(&["promote", "acme/no-old"]).exits(0);
    user.run(&["retire", "acme/no-console", "--obsolete", "We log there."]).exits(0);
    user.write("goldsweep.toml", "[rules.'acme/no-old']\nseverity = 'warning'\n");
    pair.packs(&["update"]).exits(0).says("up to date");
    user.commit("Decide");

    pair.reword();
    let renamed = format!("aliases = ['no-console']{}", NO_CONSOLE.replace("Log", "Do log"));
    pair.pack
        .remove(".goldsweep/rules/web/no-console.toml")
        .rule("logging", &renamed)
        .commit("Rename");
    let run = pair.packs(&["update"]).exits(0);
    assert!(!run.stdout.contains("weakens") && !run.stdout.contains("removed"), "{run:?}");
    run.says("renamed  acme/logging")
        .says("given here: active")
        .says("`acme/logging` keeps the status that it was given here: retired");
    let logging = user.read(".goldsweep/rules/acme/logging.toml");
    assert!(logging.contains("Do log") && logging.contains("obsolete = \"We log there.\""));
    user.write("b.ts", "old(3);\nconsole.log(1);\n");
    let run = user.check(&["--since", "HEAD", "--fail-on", "warning"]).exits(1);
    assert_eq!(run.findings(), ["b.ts:1:1 acme/no-old"]);
    assert_eq!(run.json()["findings"][0]["severity"], "warning");
    pair.packs(&["update"]).exits(0).says("up to date");
}

#[test]
fn a_retirement_comes_along_only_if_it_holds_here() {
    let pair = Pair::new();
    let narrow =
        "message = 'm'\nsyntax = { language = 'typescript', rule.pattern = 'console.log(card)' }";
    pair.pack.rule("no-card", narrow).run(&["retire", "no-card"]).exits(0).says("to `no-console`");
    let record = "[retirement]\ndate = 2026-01-01\ntool = 'eslint'\nchecks = ['a']\n";
    pair.pack.rule("no-old", &format!("status = 'retired'{NO_OLD}{record}")).commit("Retire");
    pair.add("").exits(0);
    pair.user.write("a.ts", "old(1);\nconsole.log(card);\n");
    assert_eq!(
        pair.user.check(&[]).findings(),
        ["a.ts:1:1 acme/no-old", "a.ts:2:1 acme/no-console"]
    );
    pair.user.write("goldsweep.toml", "ignore = ['acme/no-console']");
    pair.user.check(&[]).says("`acme/no-console` is switched off");
}

#[test]
fn an_update_says_at_once_what_the_gate_will_say() {
    let pair = Pair::added();
    pair.pack
        .remove(".goldsweep/rules/web/no-console.toml")
        .rule("no-new", &NO_OLD.replace("old(", "new_("));
    pair.pack.rule("no-old", &format!("severity = 'note'{NO_OLD}")).commit("Relax");
    pair.user.write("goldsweep.toml", "[rules.'acme/no-console']\nallow = false\n");
    pair.refuses("`acme/no-console` matches no rule", || pair.packs(&["update"]));
    pair.user.write("goldsweep.toml", "");

    let run =
        pair.packs(&["update"]).exits(0).says("removed acme/no-console added acme/no-new changed");
    let check = pair.user.check(&["--since", "HEAD", "--select", "gc/policy-weakened"]).exits(1);
    let mut messages = check.messages();
    messages.sort();
    assert_eq!(
        messages,
        [
            "The rule `acme/no-console` was deleted.",
            "`acme/no-old` was lowered from error to note."
        ]
    );
    messages.iter().fold(run.says("weakens the gate"), |run, message| run.says(message));
}

#[test]
fn a_packs_rule_need_not_fit_this_repository() {
    let pair = Pair::new();
    let exemption = "[[exemption]]\nfiles = 'services/old/**'\nreason = 'Theirs.'\n";
    pair.pack
        .rule("no-old", &format!("files = ['services/**']{NO_OLD}{exemption}"))
        .commit("Scope");
    pair.add("").exits(0);
    assert_eq!(pair.user.run(&["audit", "--format", "json"]).exits(0).findings(), NONE);
    // As the repository's own rule, it would be told off.
    pair.user.remove(LOCK).run(&["audit"]).says("gc/dead-scope");
}

/// `fixtures/packs-lock-1` is never regenerated.
#[test]
fn a_stored_lock_still_knows_its_copies() {
    let pair = Pair::new();
    pair.user.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/packs-lock-1"));
    assert_eq!(
        pair.packs(&["list"]).exits(0).stdout,
        "acme: 2 rules from https://example.invalid/acme/principles.git@v1 (04a36bcef7)\n"
    );
    // One of them was promoted there, and the other was left on trial.
    pair.alias("https://example.invalid/acme/principles.git");
    pair.pack.rule("no-old", &format!("status = 'trial'{NO_OLD}")).commit("On trial");
    let run = pair.packs(&["update", "acme@main"]).exits(0);
    assert_eq!(run.stdout.matches("keeps the status").count(), 1, "{run:?}");
    run.says("`acme/no-old` keeps the status that it was given here: active");

    pair.user.write(LOCK, "version = 2\n");
    pair.refuses("Upgrade goldsweep", || pair.packs(&["update"]));
}
