//! Completions, the manual page, and the Action's installer.

use crate::project::{Project, assert_current};

const SHARE: &str = "packaging/wheel/data/share";

fn output(args: &[&str]) -> String {
    Project::plain().run(args).exits(0).stdout
}

#[test]
fn the_packaged_completions_and_manual_are_current() {
    for (args, path) in [
        (&["completions", "bash"][..], "bash-completion/completions/goldsweep"),
        (&["completions", "zsh"], "zsh/site-functions/_goldsweep"),
        (&["completions", "fish"], "fish/vendor_completions.d/goldsweep.fish"),
        (&["man"], "man/man1/goldsweep.1"),
    ] {
        assert_current(&format!("{SHARE}/{path}"), &output(args));
    }
    assert!(output(&["completions", "powershell"]).contains("'goldsweep;feedback;pull'"));
}

#[test]
fn the_manual_has_every_command_with_its_flags_and_an_example() {
    let manual = output(&["man"]).replace("\\-", "-").replace('"', "");
    let mut commands = vec![Vec::<String>::new()];
    while let Some(command) = commands.pop() {
        let words: Vec<_> = command.iter().map(String::as_str).collect();
        let help = output(&[&words[..], &["-h"]].concat());
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .map_while(|line| line.split_whitespace().next());
        commands.extend(
            listed
                .filter(|name| *name != "help")
                .map(|name| [&command[..], &[name.to_owned()]].concat()),
        );
        if !command.is_empty() {
            let title = format!(".SH GOLDSWEEP {}\n", command.join(" ").to_uppercase());
            let section =
                manual.split_once(&title).expect(&title).1.split("\n.SH ").next().unwrap();
            let flags = help
                .lines()
                .filter_map(|line| line.split_whitespace().next())
                .filter(|word| word.starts_with("--"));
            flags
                .chain(["Example"])
                .for_each(|flag| assert!(section.contains(flag), "{flag} in {title}"));
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_and_values() {
    let project = Project::plain();
    project.write("script", output(&["completions", "bash"]));
    let complete = |line: &str| {
        let script = format!(
            r#"source ./script; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _goldsweep goldsweep "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD-1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        crate::project::Run::of(project.program("bash").args(["-c", &script])).exits(0).stdout
    };
    assert_eq!(complete("goldsweep feedback fa"), "false-alarm\n");
    assert_eq!(complete("goldsweep check --format sa"), "sarif\n");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod installer {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use tiny_http::{Response, Server};

    use crate::project::{Project, Run};

    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const ARCHIVE: &str = "goldsweep-x86_64-unknown-linux-gnu.tar.gz";

    fn script(name: &str) -> String {
        format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
    }

    /// A release whose binary, and a `cargo` whose builds, only say where they came from.
    fn release() -> Project {
        let project = Project::plain();
        let cargo = "#!/bin/sh\nfor home; do :; done\nmkdir -p $home/bin\necho 'echo built' >$home/bin/goldsweep\n";
        for (path, text) in [("goldsweep", "#!/bin/sh\necho released\n"), ("tools/cargo", cargo)] {
            project.write(path, text);
            fs::set_permissions(project.root().join(path), fs::Permissions::from_mode(0o755))
                .unwrap();
        }
        Run::of(project.program(&script("packaging/archive.sh")).args([
            "goldsweep",
            "x86_64-unknown-linux-gnu",
            "dist",
        ]))
        .exits(0);
        project.write("dist/COMMIT", "c0ffee\n");
        project
    }

    /// Runs the installer for the Action at `reference`, against the release on a loopback server.
    fn install(project: &Project, reference: &str) -> Run {
        let server = Server::http("127.0.0.1:0").unwrap();
        let temp = tempfile::tempdir_in(project.root()).unwrap();
        let mut bash = project.program("bash");
        let line = format!(
            r#"PATH=$PWD/tools:$PATH {} && sh "$(cat "$GITHUB_PATH")/goldsweep""#,
            script("sarif/install.sh")
        );
        bash.args(["-c", &line])
            .env("RUNNER_TEMP", temp.path())
            .env("GITHUB_PATH", temp.path().join("path"));
        bash.env("GITHUB_SERVER_URL", format!("http://{}", server.server_addr()));
        bash.envs([
            ("ACTION_REPOSITORY", "acme/goldsweep"),
            ("ACTION_REF", reference),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for request in server.incoming_requests() {
                    let name = request
                        .url()
                        .strip_prefix(&format!("/acme/goldsweep/releases/download/v{VERSION}/"));
                    let file =
                        name.and_then(|name| fs::read(project.root().join("dist").join(name)).ok());
                    let status = if file.is_some() { 200 } else { 404 };
                    let _ = request.respond(
                        Response::from_data(file.unwrap_or_default()).with_status_code(status),
                    );
                }
            });
            let run = Run::of(&mut bash);
            server.unblock();
            run
        })
    }

    #[test]
    #[ignore = "needs bash, curl and tar"]
    fn only_the_released_commit_gets_the_released_binary() {
        let (project, tag) = (release(), format!("v{VERSION}"));
        for (reference, origin) in
            [(&*tag, "released"), ("c0ffee", "released"), ("main", "built"), ("", "built")]
        {
            assert_eq!(install(&project, reference).exits(0).stdout.trim(), origin, "{reference}");
        }
        project.write(format!("dist/{ARCHIVE}"), "damaged");
        assert_eq!(install(&project, &tag).exits(1).says("does not match its checksum").stdout, "");
        project.remove(&format!("dist/{ARCHIVE}"));
        assert_eq!(install(&project, &tag).exits(0).stdout.trim(), "built");
    }
}
