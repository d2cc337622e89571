//! Puts many questions to one git process, and reads the answers as they come.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};

use super::{Absent, Git, records};

impl Git {
    /// For each pair of a newer and an older commit, the files that only the older one has.
    pub(crate) fn deleted_between(
        &self,
        pairs: &[(&str, &str)],
    ) -> Result<Vec<Vec<String>>, Absent> {
        let requests: String = pairs.iter().map(|(new, old)| format!("{new} {old}\n")).collect();
        let mut args =
            vec!["diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", "--diff-filter=D"];
        if !self.prefix.is_empty() {
            args.extend(["--", &self.prefix]);
        }
        let mut output = Vec::new();
        self.feed(&args, &requests, |answers| answers.read_to_end(&mut output).map(drop))?;
        let places: HashMap<_, _> = pairs.iter().map(|pair| pair.0.as_bytes()).zip(0..).collect();
        let (mut deleted, mut place) = (vec![Vec::new(); pairs.len()], None::<usize>);
        let mut records = records(&output);
        while let Some(record) = records.next() {
            if !record.starts_with(b":") {
                place = places.get(record).copied();
            } else if let Some(path) = records.next().and_then(|path| self.below_root(path)) {
                deleted[place.ok_or(Absent)?].push(path.to_string());
            }
        }
        Ok(deleted)
    }

    /// Visits each of `objects` by its index. One that is larger than `max_size` counts as empty.
    pub(crate) fn each_blob(
        &self,
        objects: &[&str],
        max_size: u64,
        mut visit: impl FnMut(usize, Result<&[u8], Absent>),
    ) -> Result<(), Absent> {
        let requests: String = objects.iter().flat_map(|object| [object, "\n"]).collect();
        self.feed(&["cat-file", "--batch", "--buffer"], &requests, |answers| {
            let (mut header, mut bytes) = (String::new(), Vec::new());
            for index in 0..objects.len() {
                header.clear();
                answers.read_line(&mut header)?;
                let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
                let Some(size) = size else {
                    visit(index, Err(Absent));
                    continue;
                };
                bytes.clear();
                let mut content = answers.by_ref().take(size);
                if size <= max_size {
                    content.read_to_end(&mut bytes)?;
                }
                io::copy(&mut content, &mut io::sink())?;
                answers.read_exact(&mut [0])?;
                visit(index, Ok(&bytes));
            }
            Ok(())
        })
    }

    /// These commands fail when they meet an object that the clone lacks.
    fn feed(
        &self,
        args: &[&str],
        requests: &str,
        read: impl FnOnce(&mut BufReader<ChildStdout>) -> io::Result<()>,
    ) -> Result<(), Absent> {
        let mut command = self.command();
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|_| Absent)?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(Absent)?;
        let was_read = std::thread::scope(|scope| {
            // Git answers while it is asked, and stops when nobody reads.
            scope.spawn(move || input.write_all(requests.as_bytes()));
            read(&mut BufReader::with_capacity(1 << 16, output)).is_ok()
        });
        let has_succeeded = child.wait().is_ok_and(|status| status.success());
        (was_read && has_succeeded).then_some(()).ok_or(Absent)
    }
}
