//! The report that the repository keeps at its root.

use super::{QUALITY_FILE, Quality, markdown};
use crate::session::{Failure, Session};
use crate::source::Source;
use crate::{store, tree};

/// Whether the file has these grades and findings.
pub(crate) fn is_current(session: &Session, quality: &Quality<'_>) -> Result<bool, Failure> {
    let saved = Source::decode(read(session)?).and_then(|file| markdown::saved_stamp(&file));
    Ok(saved == Some(markdown::stamp(quality)))
}

/// Puts the report into the file. Returns whether that changed it.
pub(crate) fn write(session: &Session, quality: &Quality<'_>) -> Result<bool, Failure> {
    let old = read(session)?;
    let new = markdown::update(&old, quality)
        .ok_or_else(|| unusable("its encoding cannot hold the report"))?;
    if new != old {
        session.project.write(QUALITY_FILE, &new)?;
    }
    Ok(new != old)
}

/// Empty if there is no such file.
fn read(Session { project, set, .. }: &Session) -> Result<Vec<u8>, Failure> {
    let path = project.root.folder.join(QUALITY_FILE);
    store::ensure_inside(&project.root.folder, &path)?;
    if !project.has(QUALITY_FILE) {
        return Ok(Vec::new());
    }
    tree::read_file(&path, set.settings.limits.max_file_size)
        .map_err(|error| unusable(&error.to_string()))
}

fn unusable(cause: &str) -> Failure {
    let message = format!("cannot use {QUALITY_FILE}: {cause}");
    Failure::new(message, "Save it as UTF-8 text, or delete it.")
}
