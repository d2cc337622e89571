//! The lines that a run of commits added and removed, as a stream.

use std::io::{self, BufRead, BufReader};
use std::process::Stdio;

use super::{Git, GitError};
use crate::source::RelPath;

pub(crate) enum Step<'a> {
    /// Its id. One that changes none of the files is left out.
    Commit(&'a [u8]),
    /// By its old path, if it had one. `None` for a file whose name git quotes.
    File(Option<RelPath>),
    Added(&'a [u8]),
    Removed(&'a [u8]),
}

impl Git {
    /// Visits what the first parents from `tip` back to, and without, `base` did to the files that
    /// `globs` match below the root. `false` if git stopped early, as for an object that it lacks.
    pub(crate) fn changed_lines(
        &self,
        [base, tip]: [&str; 2],
        globs: &[&str],
        mut visit: impl FnMut(Step<'_>),
    ) -> Result<bool, GitError> {
        let mut command = self.command();
        command.current_dir(self.top.join(&self.prefix)).args(
            "--no-literal-pathspecs log -p -U0 --inter-hunk-context=0 --first-parent \
             --diff-merges=first-parent --diff-algorithm=myers -M100% \
             --no-prefix --no-color --no-relative --no-ext-diff --no-textconv --no-notes \
             --no-follow --no-indent-heuristic --format=%x01%H"
                .split(' '),
        );
        command.args([tip, &format!("^{base}"), "--"]).args(globs);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let stdout = child.stdout.take().ok_or_else(|| io::Error::other("git has no pipes"))?;
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, stdout), Vec::new());
        let (mut is_header, mut is_named) = (false, false);
        while reader.read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
            match &line[..] {
                [1, id @ ..] => visit(Step::Commit(id.trim_ascii_end())),
                [b'd', ..] => (is_header, is_named) = (true, false),
                [b'@', ..] => is_header = false,
                [b'-' | b'+', _, _, b' ', name @ ..] if is_header => {
                    let name = name.trim_ascii_end();
                    if !is_named && name != b"/dev/null" {
                        is_named = true;
                        visit(Step::File(
                            self.below_root(name).filter(|_| !name.starts_with(b"\"")),
                        ));
                    }
                }
                [b'+', rest @ ..] => visit(Step::Added(rest)),
                [b'-', rest @ ..] => visit(Step::Removed(rest)),
                _ => {}
            }
            line.clear();
        }
        drop(reader);
        Ok(child.wait()?.success())
    }
}
