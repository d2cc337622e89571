//! A scope that was drawn around one incident.

use lazy_regex::regex_is_match;

use super::occasion;
use super::trial::{Edits, Trial, repaired, said, strings, tied};
use crate::finding::Finding;
use crate::health::overfit::kin;
use crate::matcher::Hit;
use crate::prose::{self, Incident, identifiers, principle};
use crate::repo::Answer;
use crate::source::{Globs, Span, path, words};

/// A scope of more files than this was not drawn around one incident.
const MAX_FILES: usize = 12;
/// A list of more files than this was thought about, even if each has had a fix.
const MAX_FIXED_FILES: usize = 2;
/// How many folders above its own a scope is widened to.
const MAX_LEVELS: usize = 2;
/// How many lines at the top of a file may say what it is for.
const HEADER_LINES: usize = 3;

/// A scope of few files.
struct Narrow<'a> {
    trial: &'a Trial<'a>,
    span: Span,
    files: Vec<&'a str>,
    /// The folder that holds them all.
    folder: &'a str,
    /// The globs name the files themselves, and not a folder or a kind.
    names_files: bool,
}

/// A wider scope with which the rule passes its examples.
struct Wider {
    glob: String,
    missed: Vec<Finding>,
    /// It holds other files of their kind and role.
    has_kin: bool,
}

pub(super) fn judge(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let (globs, id) = (strings(trial.document.get("files")), &trial.rule.id);
    let narrow = Narrow::of(trial);
    let incident = globs.iter().find_map(|(glob, span)| {
        // Rules for the files since some day name that day with a wildcard.
        let (token, what) =
            prose::incident(glob).filter(|(_, what)| *what != Incident::Day || narrow.is_some())?;
        Some((span, format!("The scope of `{id}` names {what}, `{}`", &glob[token])))
    });
    if let Some((span, cause)) = incident {
        let wider = narrow.as_ref().map(|it| it.widest(false)).transpose()?.flatten();
        let hit = narrow.zip(wider).map(|(narrow, wider)| narrow.hit(&cause, &wider));
        return Ok(hit.or_else(|| Some(said(span.clone(), format!("{cause}.")))));
    }
    let Some(narrow) = narrow else { return Ok(None) };
    let globs: Vec<_> = globs.iter().map(|(glob, _)| format!("`{glob}`")).collect();
    let cause = format!("`{id}` looks only at {}", globs.join(", "));
    if narrow.names_files { narrow.of_files(&cause) } else { narrow.of_folder(&cause) }
}

/// `src/cart.ts`, `**/cart.ts` and `src/checkout*.ts`, but not `src/*/cart.ts` or `test_*.py`.
fn is_one_file(glob: &str) -> bool {
    let glob = glob.trim_start_matches("**/");
    !glob.contains(['*', '?', '!']) || regex_is_match!(r"^[^*?!]*[a-z]{5}\*\.\w+$", glob)
}

impl<'a> Narrow<'a> {
    fn of(trial: &'a Trial<'a>) -> Option<Self> {
        let (rule, node) = (trial.rule, trial.document.get("files")?);
        let globs = rule.scope.files.patterns();
        // What a package may depend on is its own boundary. The other tables name their own files.
        let judges_each_file = match rule.table.as_str() {
            "text" | "syntax" | "symbol" | "markdown" => true,
            // One file's setting may well differ from its neighbours'.
            "data" => !trial.has_any("equals") || principle::is_universal(&trial.intent.message),
            "imports" => trial.has_any("ban ban_packages"),
            "layout" => trial.has_any("name case max_lines max_bytes companion"),
            "dependency" => trial.has_any("pinned version inherited"),
            _ => false,
        };
        if !judges_each_file || !node.strings().map(|it| it.0).eq(globs.iter().map(String::as_str))
        {
            return None;
        }
        let all = trial.repo.tree.entries().iter().map(|entry| entry.path.as_str());
        let files: Vec<_> = all
            .filter(|file| rule.scope.names(file) && rule.matcher.check().reads(file))
            .take(MAX_FILES + 1)
            .collect();
        let folder = path::ancestors(files.first()?)
            .find(|folder| files.iter().all(|file| path::is_within(file, folder)))?;
        // A bare name stands for all its bearers.
        let is_sole = |file: &&str| {
            let name = path::file_name(file);
            !globs.iter().any(|glob| glob.trim_start_matches("**/") == name)
                || files.iter().filter(|other| path::file_name(other) == name).count() == 1
        };
        let names_files = globs.iter().all(|glob| is_one_file(glob))
            && files.iter().all(|file| rule.scope.singles_out(file) && is_sole(file));
        let span = node.span.clone();
        (files.len() <= MAX_FILES).then_some(Self { trial, span, files, folder, names_files })
    }

    fn of_files(&self, cause: &str) -> Answer<Option<Hit>> {
        if principle::points_at_its_place(&self.trial.intent.principle) {
            return Ok(None);
        }
        let wider = self.widest(true)?;
        let is_explained = self.files.iter().all(|file| self.says_what_it_is_for(file));
        if let Some(wider) = wider.as_ref().filter(|it| !it.missed.is_empty() && !is_explained) {
            return Ok(Some(self.hit(cause, wider)));
        }
        // The words of a rule that was written for one fix are often about that fix too.
        let files = &self.files;
        if files.len() > MAX_FIXED_FILES || files.iter().any(|file| self.is_one_of_a_kind(file)) {
            return Ok(None);
        }
        let Some(wider) = self.widest(false)? else { return Ok(None) };
        let is_named = |file: &&str| self.stated_words(path::file_name(file)).next().is_some();
        let is_meant = is_explained || files.iter().any(is_named);
        // A file with a folder to itself may be the place that the message speaks of.
        let is_apart = kin::siblings(self.trial.repo.tree, files[0]).is_empty()
            && (!principle::place_words(&self.trial.intent.message).is_empty()
                || self.stated_words(files[0]).next().is_some());
        let may_be_tied = !wider.missed.is_empty() || wider.has_kin && !is_meant && !is_apart;
        Ok(may_be_tied.then(|| self.of_occasion(cause, &wider)).flatten())
    }

    /// A folder is a boundary, unless it is just where the fix was.
    fn of_folder(&self, cause: &str) -> Answer<Option<Hit>> {
        let (trial, folder) = (self.trial, self.folder);
        let is_whole = |glob: &String| glob.trim_start_matches('/').starts_with(folder);
        let may_be_tied = folder.contains('/')
            && trial.rule.table != "imports"
            && trial.rule.scope.files.patterns().iter().all(is_whole)
            && !identifiers::is_a_layer(path::file_name(folder))
            && !words::of_name(path::file_name(folder)).any(|word| trial.intent.says(word))
            && !principle::points_at_its_place(&trial.intent.principle)
            && !trial.repo.is_package_root(folder);
        let Some(occasion) = may_be_tied.then(|| occasion::of(trial, folder)).flatten() else {
            return Ok(None);
        };
        let wider = self.widest(true)?.filter(|wider| !wider.missed.is_empty());
        Ok(wider.map(|wider| tied(self.hit(cause, &wider), occasion)))
    }

    fn of_occasion(&self, cause: &str, wider: &Wider) -> Option<Hit> {
        let all = self.files.iter().map(|file| occasion::of(self.trial, file));
        let occasion = all.collect::<Option<Vec<_>>>()?.into_iter().next()?;
        let cause = format!("{cause}, the place of the commit that it was written for");
        Some(tied(self.hit(&cause, wider), occasion))
    }

    fn edits(&self, glob: &str) -> Edits {
        vec![(self.span.clone(), [glob].into())]
    }

    fn hit(&self, cause: &str, wider: &Wider) -> Hit {
        let general = format!("`files = [\"{}\"]`", wider.glob);
        let hit = self.trial.hit(self.span.clone(), cause, &general, &wider.missed);
        repaired(hit, self.edits(&wider.glob))
    }

    /// An entry point, a file of settings, or what a tool expects in the root.
    fn is_one_of_a_kind(&self, file: &str) -> bool {
        identifiers::has_a_role(path::file_name(file)) || !file.contains('/') && !kin::is_code(file)
    }

    /// The words of `file` that the principle uses, other than for the code that it bans.
    fn stated_words<'f>(&self, file: &'f str) -> impl Iterator<Item = &'f str> {
        let matcher = self.trial.rule.definition.matcher().to_string();
        let stem = file.strip_suffix(path::extension(file).unwrap_or_default()).unwrap_or(file);
        words::of_name(stem)
            .filter(move |word| self.trial.intent.states(word) && !words::has_word(&matcher, word))
    }

    /// Whether the comment at its top speaks of what the rule's message does.
    fn says_what_it_is_for(&self, file: &str) -> bool {
        let (source, intent) = (self.trial.source(file), &self.trial.intent);
        let lines = source.text().lines().take(HEADER_LINES);
        let is_code = kin::is_code(file);
        let header = lines
            .take_while(|it| !is_code || regex_is_match!(r#"^\s*(?://|/?\*|#[ !]|"""|--)"#, it));
        let matcher = self.trial.rule.definition.matcher().to_string();
        let own = prose::key_terms(&header.collect::<Vec<_>>().join(" "));
        let code = prose::key_terms(&format!("{matcher} {}", intent.accepted.join(" ")));
        let terms = prose::key_terms(&intent.message);
        // A comment shares one word with a message by chance, as the name of a workflow does not.
        terms.iter().filter(|it| own.contains(*it) && !code.contains(*it)).count()
            > usize::from(is_code)
    }

    /// The scopes to try, narrowest first.
    fn candidates(&self) -> Vec<String> {
        let (repo, first) = (self.trial.repo, self.files[0]);
        let mut globs =
            Vec::from_iter(kin::namesakes(repo.tree, first).filter(|_| self.names_files));
        let is_special = self.names_files && self.files.iter().all(|it| self.is_one_of_a_kind(it));
        let Some(ending) = kin::ending(first).filter(|_| !is_special) else { return globs };
        let ending = match self.files.iter().all(|file| file.ends_with(ending)) {
            true => ending.to_owned(),
            false => format!(".{}", path::extension(first).unwrap_or_default()),
        };
        let picks_files = ["syntax", "symbol", "imports"].contains(&self.trial.rule.table.as_str());
        let is_plain = ending.rfind('.') == Some(0);
        let tail = if picks_files && is_plain { "**".to_owned() } else { format!("**/*{ending}") };
        // Who may import what, and what a file of data means, differ from folder to folder.
        let stays = self.trial.has_any("ban") || !kin::is_code(first);
        let levels = if stays && self.names_files { 0 } else { MAX_LEVELS };
        let above = path::ancestors(self.folder).filter(|_| !self.folder.is_empty()).take(levels);
        for folder in std::iter::once(self.folder).chain(above) {
            let glob = format!("{}/{tail}", globset::escape(folder));
            globs.push(glob.trim_start_matches('/').to_owned());
            if repo.is_package_root(folder) {
                break;
            }
        }
        globs
    }

    /// The scope in which the rule misses most, in files like its own. With `heeds_words`, a file
    /// is unlike them if its path lacks a word for the place that the principle is about.
    fn widest(&self, heeds_words: bool) -> Answer<Option<Wider>> {
        let trial = self.trial;
        let stated: Vec<Vec<_>> =
            self.files.iter().map(|it| self.stated_words(it).collect()).collect();
        let matcher = trial.rule.definition.matcher().to_string();
        let mut place = principle::place_words(&trial.intent.message);
        if place.iter().any(|word| principle::mentions(&matcher, word)) {
            place.clear();
        }
        let is_unlike = |other: &str| {
            let lacks = |word: &&str| !principle::mentions(other, word);
            let is_elsewhere = !place.is_empty()
                && !words::of_name(other)
                    .any(|own| place.iter().any(|word| principle::mentions(word, own)));
            heeds_words && (is_elsewhere || stated.iter().all(|words| words.iter().any(lacks)))
        };
        let kind = trial.repo.role(self.files[0])?.kind;
        let mut best: Option<Wider> = None;
        for glob in self.candidates() {
            // Another top-level folder, such as the scripts, may have standards of its own.
            if glob.starts_with("**") && best.as_ref().is_some_and(|it| !it.missed.is_empty()) {
                break;
            }
            let Some(variant) = trial.passing(&trial.edited(&self.edits(&glob))) else { break };
            let (all, mut missed) = (trial.missed(&variant)?, Vec::new());
            if !self.is_customary(&glob, &all) {
                continue;
            }
            for finding in all.into_iter().filter(|finding| !is_unlike(&finding.path)) {
                let is_like = trial.repo.role(&finding.path)?.kind == kind
                    && !trial.repo.is_generated(&finding.path)?;
                missed.extend(is_like.then_some(finding));
            }
            let has_kin = !missed.is_empty() || self.has_kin(&glob)?;
            if best
                .as_ref()
                .is_none_or(|it| (missed.len(), has_kin) > (it.missed.len(), it.has_kin))
            {
                best = Some(Wider { glob, missed, has_kin });
            }
        }
        Ok(best)
    }

    fn has_kin(&self, glob: &str) -> Answer<bool> {
        let (repo, first) = (self.trial.repo, self.files[0]);
        let Ok(globs) = Globs::new([glob]) else { return Ok(false) };
        for file in repo.tree.entries().iter().map(|entry| entry.path.as_str()) {
            if kin::ending(file) == kin::ending(first)
                && globs.is_match(file)
                && !self.files.contains(&file)
                && repo.role(file)?.kind == repo.role(first)?.kind
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Any file fails a requirement that was not meant for it. So some other file must meet it.
    fn is_customary(&self, glob: &str, missed: &[Finding]) -> bool {
        let (trial, rule) = (self.trial, self.trial.rule);
        let is_requirement = trial.has_any("required has contains companion headings title")
            && !principle::is_universal(&trial.intent.message);
        let meets = |file: &str, globs: &Globs| {
            globs.is_match(file)
                && rule.matcher.check().reads(file)
                && !self.files.contains(&file)
                && !missed.iter().any(|finding| finding.path.as_str() == file)
        };
        let mut files = trial.repo.tree.entries().iter();
        !is_requirement
            || Globs::new([glob]).is_ok_and(|it| files.any(|file| meets(&file.path, &it)))
    }
}
