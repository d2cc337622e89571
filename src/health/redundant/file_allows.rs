//! The `allow-file` comments that take a file away from an owning rule.

use jiff::civil::Date;

use crate::finding::Problem;
use crate::gate;
use crate::health::files::files_of;
use crate::parse::directive::Directive;
use crate::rule::{Rule, RuleSet};
use crate::source::RelPath;
use crate::store::Cache;
use crate::tree::Tree;

pub(crate) struct FileAllows<'a> {
    set: &'a RuleSet,
    tree: &'a Tree,
    today: Date,
    /// Those in force, by file.
    all: Vec<(RelPath, Vec<Directive>)>,
    /// The files whose allows could not be read.
    pub(crate) problems: Vec<Problem>,
}

impl<'a> FileAllows<'a> {
    /// Reads the files that any of `rules` may apply to.
    pub(crate) fn read(
        set: &'a RuleSet,
        tree: &'a Tree,
        cache: &Cache,
        today: Date,
        rules: &[&Rule],
    ) -> Self {
        let paths = tree.entries().iter().map(|entry| &entry.path).filter(|path| {
            rules.iter().any(|rule| rule.scope.names(path) && rule.matcher.check().reads(path))
        });
        let paths: Vec<_> = paths.collect();
        let (mut all, problems) = gate::read_allows(tree, paths, set.settings.limits, cache);
        for (_, directives) in &mut all {
            directives.retain(|directive| {
                directive.is_for_file && directive.error.is_none() && directive.until.covers(today)
            });
        }
        Self { set, tree, today, all, problems }
    }

    /// The file and line of one that silences `owner` where `rule` applies.
    pub(crate) fn of_owner(&self, rule: &Rule, owner: &Rule) -> Option<(&str, usize)> {
        if !owner.takes_allows {
            return None;
        }
        let mut files = None;
        self.all.iter().find_map(|(path, directives)| {
            let naming = |rule: &Rule| {
                directives
                    .iter()
                    .find(|directive| directive.rules.iter().any(|(id, _)| rule.answers_to(id)))
            };
            let allow = naming(owner).filter(|_| naming(rule).is_none())?;
            let files =
                files.get_or_insert_with(|| files_of(self.set, self.tree, rule, self.today));
            files.contains(&path.as_str()).then_some((path.as_str(), allow.own_line))
        })
    }
}
