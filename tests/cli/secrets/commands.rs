//! The variables that commands get, and what is shown of their output.
#![cfg(unix)]

use super::random;
use crate::project::{NO_OLD, Project, Run};

fn verifying(line: &str) -> Project {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n");
    project.write("goldsweep.toml", format!("[sweep]\nverify = '''{line}'''")).commit("start");
    project
}

#[test]
fn commands_get_the_fixed_list_and_what_is_passed() {
    let (project, secret) = (verifying("true"), random(7, 20));
    let log = project.outside("log");
    project.write("goldsweep.toml", format!("[sweep]\nverify = 'env > {}'", log.display()));
    let withheld = [
        ("DB_PASS", secret.clone()),
        ("NPM_CONFIG__AUTH", secret.clone()),
        ("ANY_NAME_AT_ALL", "plain".to_owned()),
        ("DATABASE_URL", format!("postgres://u:{secret}@h/d")),
        ("HTTPS_PROXY", "http://me:pw@127.0.0.1:9".to_owned()),
        ("all_proxy", "me:pw@127.0.0.1:9".to_owned()),
        ("GOPROXY", format!("http://127.0.0.1:9/{secret}/go")),
    ];
    let harmless = [
        ("http_proxy", "http://127.0.0.1:9"),
        ("CARGO_HOME", "/opt/cargo"),
        ("LDFLAGS", "-L/opt/openssl@3/lib"),
        ("LANG", "C.UTF-8"),
    ];
    let sweep = |args: &[&str]| {
        let mut command = project.command();
        command.args(["sweep", "--run-commands"]).args(args).envs(withheld.clone()).envs(harmless);
        let run = Run::of(&mut command).exits(0);
        let log = project.read("../log");
        let has = |name: &&str| log.lines().any(|line| line.starts_with(&format!("{name}=")));
        assert!(harmless.iter().all(|(name, _)| has(name)), "{log}");
        (run, withheld.iter().map(|(name, _)| *name).filter(has).collect::<Vec<_>>())
    };
    let (run, given) = sweep(&[]);
    run.says("`--pass-env HTTPS_PROXY` gives it");
    assert_eq!(given, [""; 0]);
    assert_eq!(
        sweep(&["--pass-env", "DB_PASS", "--pass-env", "HTTPS_PROXY,UNSET"]).1,
        ["DB_PASS", "HTTPS_PROXY"]
    );
}

#[test]
fn a_variable_is_passed_by_name_and_only_where_commands_run() {
    let project = verifying("true");
    for command in
        [&["sweep"][..], &["audit"], &["retire", "no-old"], &["check", "--since", "HEAD"]]
    {
        project.run(&[command, &["--pass-env", "A"]].concat()).exits(2).says("--run-commands");
        let run = project.run(&[command, &["--run-commands", "--pass-env", "A=1"]].concat());
        run.exits(2).says("name one variable");
    }
}

#[test]
fn the_output_of_a_failed_command_shows_no_passed_value_and_no_part_of_a_key() {
    let (passed, line) = (random(1, 12), random(2, 64));
    let project = verifying(
        r#"grep -q old a.ts || { cat key; printf 'sent \033[1m%s\n' "$LICENCE"; false; }"#,
    );
    project.write(
        "key",
        format!("-----BEGIN PRIVATE {}-----\n{}", "KEY", format!("{line}\n").repeat(40)),
    );
    let mut command = project.command();
    command.args(["sweep", "--run-commands", "--pass-env", "LICENCE", "--out", "../out"]);
    Run::of(command.env("LICENCE", &passed)).exits(0).says("failed");
    let list = project.read("../out/candidates.json");
    assert!(list.contains("sent ************") && !list.contains(&line[..8]), "{list}");
}
