//! The skill that teaches an agent to write rules.

use crate::session::{Failure, Project};
use crate::source::{Source, short_hash};
use crate::store;
use crate::tree::{self, limits};

const TEXT: &str = include_str!("agent_skill.md");
/// The last line of an installed skill starts so, and goes on with the hash of what stands above.
const STAMP: &str = "\n<!-- `goldsweep init --agents` updates this file unless it was edited. ";

pub(super) fn path_in(skills: &str) -> String {
    format!("{skills}/goldsweep/SKILL.md")
}

/// Writes the skill, or brings it up to date, and says what became of it.
pub(super) fn install(project: &Project, path: &str) -> Result<String, Failure> {
    // Git may have checked this program's source out with other line ends.
    let wanted = stamped(Source::new(TEXT).text());
    if !project.has(path) {
        project.create(path, wanted.as_bytes())?;
        return Ok(format!("Created {path}."));
    }
    let file = project.root.folder.join(path);
    let bytes = tree::read_file(&file, limits::CONTEXT).unwrap_or_default();
    let source = Source::decode(bytes.clone()).unwrap_or_default();
    let text = source.text();
    if text == wanted {
        Ok(format!("Kept {path}."))
    } else if text.rsplit_once(STAMP).is_some_and(|(body, _)| stamped(body) == text) {
        store::replace(&project.root.folder, &file, &bytes, Some(wanted.as_bytes()))?;
        Ok(format!("Updated {path}."))
    } else {
        Ok(format!(
            "Kept {path}, which was edited. To have this version's skill, delete it and run this again."
        ))
    }
}

fn stamped(body: &str) -> String {
    format!("{body}{STAMP}{} -->\n", short_hash(body, 8))
}
