//! `goldsweep import`.

use std::path::{Path, PathBuf};

use super::Exit;
use super::output;
use crate::rule::{self, Loss, RULE_DIR};
use crate::session::{Failure, Project};
use crate::source::words;
use crate::{store, tree};

/// Convert ast-grep rules, with their tests, into rule files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep import sgconfig.yml")]
pub(super) struct Args {
    /// An ast-grep rule file, a folder of them, or a project's sgconfig.yml
    path: PathBuf,

    /// Write the rule files to DIR [default: .goldsweep/rules]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let root = &project.root.folder;
    let rule::Import { rules, mut losses } =
        rule::import(&args.path, &project.root, &project.builtins);
    if rules.is_empty() && losses.is_empty() {
        return Err(Failure::new(
            format!("{} holds no ast-grep rule", args.path.display()),
            "Name a .yml rule file, a folder of them, or an sgconfig.yml.",
        ));
    }
    let shown = args.out.as_deref().unwrap_or(Path::new(RULE_DIR));
    let folder = args.out.clone().unwrap_or_else(|| root.join(RULE_DIR));
    let mut imported = 0;
    for (id, text) in &rules {
        let name = format!("{id}.toml");
        let path = folder.join(&name);
        if args.out.is_none() {
            store::ensure_inside(root, &path)?;
        }
        if path.symlink_metadata().is_err() {
            store::create(&path, text.as_bytes())?;
        } else if !tree::read_file(&path, u64::MAX).is_ok_and(|old| old == text.as_bytes()) {
            let message = "this file exists and differs; remove it to import the rule again";
            losses.push(Loss::whole(shown.join(name).display().to_string(), message));
            continue;
        }
        imported += 1;
    }
    output::to_stdout(|out| {
        for Loss { location, message, is_whole } in &losses {
            let verdict = if *is_whole { "not imported" } else { "left out" };
            writeln!(
                out,
                "{}",
                words::printable_line(&format!("{verdict}: {location}: {message}"))
            )?;
        }
        writeln!(out, "Imported {} into {}.", words::count(imported, "rule"), shown.display())
    })?;
    Ok(if losses.iter().any(|loss| loss.is_whole) { Exit::Incomplete } else { Exit::Clean })
}
