//! Applies a patch in memory. It takes only regular files, and each edit at exactly its line.

use std::collections::BTreeMap;
use std::iter::Peekable;

use lazy_regex::{regex_captures, regex_is_match};

use crate::repair::Rewrite;
use crate::source::{RelPath, path, words};
use crate::tree::Tree;

/// `prefix` is the root's path in its repository. A failure never quotes a line of the patch.
pub(in crate::sweep) fn apply(
    patch: &[u8],
    tree: &Tree,
    prefix: &str,
    max_size: u64,
) -> Result<BTreeMap<RelPath, Rewrite>, String> {
    let mut files = BTreeMap::new();
    let mut lines = patch.split_inclusive(|&byte| byte == b'\n').peekable();
    while let Some(header) = lines.next() {
        if !header.starts_with(b"diff --git ") {
            return Err("it is not a patch".to_owned());
        }
        if lines.next_if(|line| *line == b"new file mode 100644\n").is_some() {
            let (path, new) = added(&mut lines, tree, prefix)
                .filter(|(path, new)| !files.contains_key(path) && new.len() as u64 <= max_size)
                .ok_or("it adds a file that this root cannot take")?;
            files.insert(path, Rewrite::new(Vec::new(), new));
            continue;
        }
        let is_deleted = lines.next_if(|line| *line == b"deleted file mode 100644\n").is_some();
        let (from, to) = (lines.next().and_then(|line| name(line, ["--- ", "a/"])), lines.next());
        let is_kept = |from: &Vec<u8>| match is_deleted {
            true => to == Some(b"+++ /dev/null\n"),
            false => to.and_then(|line| name(line, ["+++ ", "b/"])).as_ref() == Some(from),
        };
        let name =
            from.filter(is_kept).ok_or("it changes a mode, or adds, deletes or renames a file")?;
        let path = name.strip_prefix(prefix.as_bytes()).map(RelPath::from_bytes);
        let entry = path.and_then(|path| tree.get(&path).filter(|entry| entry.path == path));
        let shown = words::one_line(&String::from_utf8_lossy(&name), 200);
        let entry = entry
            .filter(|entry| entry.is_file())
            .ok_or_else(|| format!("it edits {shown}, which is no regular file of this root"))?;
        let old = tree.read(entry, max_size).map_err(|error| format!("{shown}: {error}"))?;
        let new = patched(&old, &mut lines).filter(|_| !files.contains_key(&entry.path));
        let new = new.ok_or_else(|| format!("it does not apply to {shown}"))?;
        if is_deleted && !new.is_empty() {
            return Err(format!("it does not apply to {shown}"));
        }
        files.insert(entry.path.clone(), Rewrite { old, new: (!is_deleted).then_some(new) });
    }
    Ok(files)
}

/// A new file, from its `---` line on.
fn added<'a>(
    lines: &mut Peekable<impl Iterator<Item = &'a [u8]>>,
    tree: &Tree,
    prefix: &str,
) -> Option<(RelPath, Vec<u8>)> {
    lines.next_if(|line| *line == b"--- /dev/null\n")?;
    let name = name(lines.next()?, ["+++ ", "b/"])?;
    let path = RelPath::from_bytes(name.strip_prefix(prefix.as_bytes())?);
    is_free_name(tree, &path).then_some((path, patched(&[], lines)?))
}

/// Whether a new file can have this path: it is plain and not hidden, and leads through folders alone.
pub(super) fn is_free_name(tree: &Tree, file: &str) -> bool {
    let is_plain = |part: &str| regex_is_match!(r"\A(?-u:[\w(\[$+@][\w.()\[\]$+@-]*)\z", part);
    file.split('/').all(is_plain)
        && tree.below(file).is_empty()
        && path::ancestors(file).chain([file]).all(|name| tree.get(name).is_none())
}

/// The file that a `---` or `+++` line names, with git's quoting undone.
fn name(line: &[u8], [mark, side]: [&str; 2]) -> Option<Vec<u8>> {
    let spelt = str::from_utf8(line).ok()?.strip_prefix(mark)?.strip_suffix('\n')?;
    let spelt = spelt.strip_suffix('\t').unwrap_or(spelt);
    let mut parts = spelt.trim_matches('"').split('\\');
    let mut name = parts.next()?.strip_prefix(side)?.as_bytes().to_vec();
    for part in parts {
        let (octal, rest) = part.split_at_checked(3)?;
        name.push(u8::from_str_radix(octal, 8).ok()?);
        name.extend(rest.bytes());
    }
    Some(name)
}

/// `old` with the hunks that `lines` starts with.
fn patched<'a>(
    old: &[u8],
    lines: &mut Peekable<impl Iterator<Item = &'a [u8]>>,
) -> Option<Vec<u8>> {
    let old: Vec<_> = old.split_inclusive(|&byte| byte == b'\n').collect();
    let (mut new, mut next) = (Vec::new(), 0);
    while let Some(header) = lines.next_if(|line| line.starts_with(b"@@")) {
        let (_, first, len) =
            regex_captures!(r"^@@ -([0-9]+)(,[0-9]+)? ", str::from_utf8(header).ok()?)?;
        // An empty range names the line before it.
        let start = first.parse::<usize>().ok()?.checked_sub(usize::from(len != ",0"))?;
        new.extend(old.get(next..start)?.concat());
        next = start;
        while let Some(line) = lines.next_if(|line| matches!(line, [b' ' | b'-' | b'+', ..])) {
            let is_unended = lines.next_if(|line| line.starts_with(b"\\")).is_some();
            let text = line.get(1..line.len() - usize::from(is_unended))?;
            if line[0] != b'+' {
                old.get(next).filter(|expected| **expected == text)?;
                next += 1;
            }
            if line[0] != b'-' {
                new.extend(text);
            }
        }
    }
    new.extend(old.get(next..)?.concat());
    Some(new)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::apply;
    use crate::repair::{self, Rewrite};
    use crate::tree::{Entry, Kind, Tree};

    #[test]
    fn it_undoes_what_makes_a_patch() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["a\n", "b\r\n", "\n", "--- a/x\n", "@@ -1 +1 @@\n", "\\ c\n", "d"];
        for name in ["a.ts", "a b.ts", "é \"x\"\\\n.ts"].repeat(100) {
            let [old, new] = [(); 2].map(|()| {
                let lines = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]);
                lines.collect::<String>().into_bytes()
            });
            let tree = Tree::default().overlay([Entry::in_memory(name, &old)]);
            let files = BTreeMap::from([(name.into(), Rewrite::new(old.clone(), new.clone()))]);
            let applied = apply(&repair::patch(&files, "web/"), &tree, "web/", 1 << 20).unwrap();
            assert_eq!(applied.into_values().next().and_then(|file| file.new).unwrap_or(old), new);
        }
    }

    #[test]
    fn anything_but_an_edit_is_refused() {
        let link = Entry::new("link".into(), Kind::Link("a".to_owned()));
        let tree = Tree::default().overlay([Entry::in_memory("a", b"1\n2\n"), link]);
        let edit =
            |name: &str, hunk: &str| format!("diff --git a b\n--- a/{name}\n+++ b/{name}\n{hunk}");
        let hunk = "@@ -1 +1 @@\n-1\n+3\n";
        let add = |name: &str| {
            let head = "diff --git a b\nnew file mode 100644\n--- /dev/null\n";
            format!("{head}+++ b/{name}\n@@ -0,0 +1 @@\n+1\n")
        };
        assert!(apply(add("c/b").as_bytes(), &tree, "", 99).is_ok());
        for (patch, why) in [
            (add("../b"), "cannot take"),
            (add(".git/config"), "cannot take"),
            (add("link/b"), "cannot take"),
            (add("a"), "cannot take"),
            (add("b").replace("100644", "120000"), "a mode"),
            ("hello\n".to_owned(), "not a patch"),
            ("diff --git a b\nold mode 100644\nnew mode 100755\n".to_owned(), "a mode"),
            (edit("a", hunk).replace("--- a/a", "--- /dev/null"), "adds"),
            (edit("a", hunk).replace("+++ b/a", "+++ b/c"), "renames"),
            (edit("link", hunk), "no regular file"),
            (edit("../a", hunk), "no regular file"),
            (edit("a", "@@ -2 +2 @@\n-1\n+3\n"), "does not apply"),
            (edit("a", "@@ -0 +0 @@\n"), "does not apply"),
            (edit("a", "@@ -9 +9 @@\n+3\n"), "does not apply"),
            (edit("a", &hunk.repeat(2)), "does not apply"),
            (edit("a", hunk).repeat(2), "does not apply"),
        ] {
            let refusal = apply(patch.as_bytes(), &tree, "", 99).err().unwrap_or_default();
            assert!(refusal.contains(why), "{patch}: {refusal}");
        }
    }
}
