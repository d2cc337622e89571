//! Root-relative globs in gitignore style.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// A list of globs. One that names a folder covers all below it; `!glob` takes back earlier ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    /// For each glob of `set`, whether its pattern began with `!`.
    negated: Vec<bool>,
}

impl Globs {
    pub(crate) fn new<S: AsRef<str>>(
        patterns: impl IntoIterator<Item = S>,
    ) -> Result<Self, globset::Error> {
        let mut globs = Self::default();
        let mut builder = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref();
            let body = pattern.strip_prefix('!').unwrap_or(pattern);
            for glob in spell_out(body) {
                builder.add(compile(&glob)?);
                globs.negated.push(body.len() < pattern.len());
            }
            globs.patterns.push(pattern.to_owned());
        }
        globs.set = builder.build()?;
        Ok(globs)
    }

    /// The text with which every path that `pattern` matches begins.
    pub(crate) fn fixed_start(pattern: &str) -> String {
        let glob = spell_out(pattern).into_iter().next().unwrap_or_default();
        let start = glob.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        start.trim_end_matches('/').to_owned()
    }

    pub(crate) fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Paths that the globs would match, with a name that no real file has for each wildcard.
    pub(crate) fn samples(&self) -> Vec<String> {
        const MAX_SAMPLES: usize = 256;
        let wanted = self.patterns.iter().filter(|pattern| {
            !pattern.starts_with('!') && pattern.len() <= super::path::MAX_WRITTEN_LEN
        });
        let mut pending: Vec<_> =
            wanted.flat_map(|pattern| spell_out(pattern).into_iter().take(1)).collect();
        let mut samples = Vec::new();
        while let Some(glob) = pending.pop().filter(|_| samples.len() < MAX_SAMPLES) {
            let choice =
                glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
            if let Some(((head, options), tail)) = choice {
                pending.extend(options.split(',').map(|option| format!("{head}{option}{tail}")));
            } else {
                samples.push(glob.replace("**", "\u{1}/\u{1}").replace(['*', '?'], "\u{1}"));
            }
        }
        samples.retain(|sample| self.is_match(sample));
        samples
    }

    /// Each glob as a regex that reads a byte as a character, and whether it takes back.
    pub(crate) fn regexes(&self) -> Vec<(String, bool)> {
        let globs = self.patterns.iter().flat_map(|pattern| {
            let body = pattern.strip_prefix('!').unwrap_or(pattern);
            spell_out(body).into_iter().flat_map(|glob| compile(&glob))
        });
        let regexes = globs.map(|glob| glob.regex().trim_start_matches("(?-u)").to_owned());
        regexes.zip(self.negated.iter().copied()).collect()
    }

    pub(crate) fn is_match(&self, path: &str) -> bool {
        if self.is_empty() {
            false
        } else if self.negated.contains(&true) {
            let last = self.set.matches(path).pop();
            last.is_some_and(|index| !self.negated[index])
        } else {
            self.set.is_match(path)
        }
    }
}

fn compile(glob: &str) -> Result<globset::Glob, globset::Error> {
    let mut builder = GlobBuilder::new(glob);
    builder.literal_separator(true).backslash_escape(true).empty_alternates(true).build()
}

/// The plain globs that one gitignore-style pattern stands for.
fn spell_out(pattern: &str) -> Vec<String> {
    let body = pattern.trim_end_matches('/');
    let anchored = match body.strip_prefix("./").or_else(|| body.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if body.contains('/') => body.to_owned(),
        None if matches!(body, "" | "." | "**") => return vec!["**".to_owned()],
        None => format!("**/{body}"),
    };
    let below = format!("{anchored}/**");
    if anchored.ends_with("/**") {
        vec![anchored]
    } else if pattern.ends_with('/') {
        vec![below]
    } else if anchored.ends_with("/*") {
        // `src/*` means the files of that folder: `*` stops at `/`.
        vec![anchored]
    } else {
        vec![anchored, below]
    }
}

#[cfg(test)]
mod tests {
    use super::Globs;

    #[test]
    fn globs_follow_gitignore_style() {
        let cases: &[(&[&str], &str, bool)] = &[
            (&["*.ts"], "a/b/c.ts", true),
            (&["src/*.ts"], "src/a/b.ts", false),
            (&["src/*.ts"], "pkg/src/b.ts", false),
            (&["src/*"], "src/a/b.ts", false),
            (&["vendor"], "a/vendor/b.ts", true),
            (&["/vendor"], "a/vendor/b.ts", false),
            (&["./vendor"], "vendor/b.ts", true),
            (&["vendor/"], "vendor", false),
            (&["*.{ts,tsx}"], "a.tsx", true),
            (&["src/**", "!*.md"], "src/a.md", false),
            (&["src/**", "!*.md", "keep.md"], "src/keep.md", true),
        ];
        for &(patterns, path, expected) in cases {
            let globs = Globs::new(patterns).unwrap();
            assert_eq!(globs.is_match(path), expected, "{patterns:?} on {path}");
        }
    }
}
