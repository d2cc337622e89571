//! Makes patches of the bytes that git stores, so that a work tree and its commit give the same ones.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::git::Git;
use crate::repair::{self, Rewrite};
use crate::source::{RelPath, Source};
use crate::tree::{Root, Tree};

pub(super) type Files = BTreeMap<RelPath, Rewrite>;

type Conversion = fn(&[u8]) -> Option<Vec<u8>>;

/// What git may do to a file as it checks it in.
const CONVERSIONS: [Conversion; 3] = [
    |bytes| {
        let is_kept =
            |&(at, byte): &(usize, &u8)| *byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
        Some(bytes.iter().enumerate().filter(is_kept).map(|(_, byte)| *byte).collect())
    },
    |bytes| Some(Source::decode(bytes.to_vec())?.text().into()),
    |bytes| Some(Source::decode(bytes.to_vec())?.text().replace('\n', "\r\n").into()),
];

pub(super) struct Patcher<'a> {
    prefix: &'a str,
    tree: &'a Tree,
    /// `None` unless the files are those of a work tree.
    git: Option<&'a Git>,
    index: OnceLock<Tree>,
}

impl<'a> Patcher<'a> {
    pub(super) fn new(root: &'a Root, tree: &'a Tree) -> Self {
        let git = root.git.as_ref().filter(|_| tree.folder().is_some());
        Self { prefix: root.prefix(), tree, git, index: OnceLock::new() }
    }

    pub(super) fn patch(&self, files: &Files) -> Vec<u8> {
        repair::patch_adding(&self.stored(files), self.prefix, |path| self.tree.get(path).is_none())
    }

    /// A file stays as it is unless a conversion gives exactly what the index has. `git apply` takes
    /// a patch of either form.
    pub(super) fn stored<'f>(&self, files: &'f Files) -> Cow<'f, Files> {
        let is_plain = |bytes: &[u8]| !bytes.contains(&b'\r') && str::from_utf8(bytes).is_ok();
        let odd = files
            .iter()
            .filter(|(_, file)| !is_plain(&file.old) || !file.new.as_deref().is_none_or(is_plain));
        let odd: Vec<_> = odd.map(|(path, _)| path).collect();
        let mut stored = Cow::Borrowed(files);
        let Some(git) = self.git.filter(|_| !odd.is_empty()) else { return stored };
        for path in git.converted(&odd).unwrap_or_default() {
            let index = self.index.get_or_init(|| Tree::index(git).unwrap_or_default());
            let blob = index.get(&path).and_then(|entry| index.read(entry, u64::MAX).ok());
            let (Some(file), Some(old)) = (files.get(&path), blob) else { continue };
            let convert =
                CONVERSIONS.iter().find(|convert| convert(&file.old).as_ref() == Some(&old));
            let Some(convert) = convert else { continue };
            match file.new.as_deref().map(convert) {
                Some(None) => {}
                new => _ = stored.to_mut().insert(path, Rewrite { old, new: new.flatten() }),
            }
        }
        stored
    }
}
