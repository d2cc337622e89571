//! Which files git converts as it checks them in and out.

use std::collections::HashSet;

use super::{Git, GitError};
use crate::source::RelPath;

const PATHS_PER_CALL: usize = 100;

impl Git {
    /// Those of `paths` whose line ends or encoding git may convert. No filter is run.
    pub(crate) fn converted(&self, paths: &[&RelPath]) -> Result<HashSet<RelPath>, GitError> {
        let autocrlf = self.line(&["config", "--type=bool-or-str", "--get", "core.autocrlf"])?;
        if autocrlf.is_some_and(|value| value != "false") {
            return Ok(paths.iter().copied().cloned().collect());
        }
        let mut converted = HashSet::new();
        for some in paths.chunks(PATHS_PER_CALL) {
            let args = "check-attr -z text eol crlf working-tree-encoding --".split(' ');
            let paths = some.iter().map(|path| format!("{}{path}", self.prefix));
            let output = self.run(&args.map(str::to_owned).chain(paths).collect::<Vec<_>>())?;
            let fields: Vec<_> = output.split(|&byte| byte == 0).collect();
            for [path, _, value] in fields.as_chunks().0 {
                if !matches!(*value, b"unspecified" | b"unset") {
                    converted.extend(self.below_root(path));
                }
            }
        }
        Ok(converted)
    }
}
