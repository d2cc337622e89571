//! Carries over `languageGlobs`, by which an ast-grep project gives files another language.

use super::project::Project;
use crate::parse::grammar::{self, Language};
use crate::source::Globs;

/// The languages in which a rule must run to read the files that it did in ast-grep.
pub(super) struct Languages {
    /// The rule's own comes first.
    pub(super) names: Vec<&'static str>,
    /// The files of those languages that it did not read.
    pub(super) exclude: Vec<String>,
}

/// `reads` says whether the rule, given these languages, loads and reads a file of this name.
pub(super) fn convert(
    own: Language,
    project: &Project,
    reads: impl Fn(&[&str], &str) -> bool,
    lost: &mut Vec<String>,
) -> Languages {
    let (given, taken): (Vec<_>, Vec<_>) =
        project.language_globs.iter().partition(|(language, _)| *language == Some(own));
    let given: Vec<_> = given.iter().map(|(_, glob)| glob).collect();
    let own_name = grammar::name_of(own);
    let (mut names, mut foreign) = (vec![own_name], Vec::new());
    for (glob, sample) in
        given.iter().flat_map(|glob| samples(glob).map(move |sample| (glob, sample)))
    {
        let usual = grammar::language_of(&sample).filter(|usual| *usual != own);
        let mut is_read = reads(&names, &sample);
        if let Some(usual) = usual.filter(|_| !is_read) {
            let more = [&names[..], &[grammar::name_of(usual)]].concat();
            is_read = reads(&more, &sample);
            if is_read {
                names = more;
                foreign.push(usual);
            }
        }
        let is_typescript = |language| matches!(language, Language::TypeScript | Language::Tsx);
        if !is_read {
            lost.push(format!("the files `{glob}`, which `languageGlobs` makes {own_name}: this rule cannot read them here"));
        } else if let Some(usual) =
            usual.filter(|usual| !is_typescript(*usual) || !is_typescript(own))
        {
            lost.push(format!(
                "`languageGlobs` for `{glob}`: these files are checked, but as {}, not as {own_name}, so matches may differ",
                grammar::name_of(usual)
            ));
        }
    }
    // Here `typescript` includes .tsx files, and in ast-grep it does not.
    if own != Language::Tsx && names.contains(&"typescript") && !foreign.contains(&Language::Tsx) {
        foreign.push(Language::Tsx);
    }
    let extensions: Vec<_> = foreign.iter().flat_map(|language| extensions(*language)).collect();
    let mut exclude: Vec<_> =
        extensions.iter().filter(|glob| !given.contains(glob)).cloned().collect();
    if !exclude.is_empty() {
        exclude.extend(
            given.iter().filter(|glob| !extensions.contains(glob)).map(|glob| format!("!{glob}")),
        );
    }
    let is_read = |sample: String| {
        grammar::language_of(&sample).is_some_and(|usual| usual == own || foreign.contains(&usual))
    };
    for (_, glob) in taken {
        if !given.contains(&glob) && !exclude.contains(glob) && samples(glob).any(is_read) {
            exclude.push(glob.clone());
        }
    }
    Languages { names, exclude }
}

fn samples(glob: &str) -> impl Iterator<Item = String> + use<> {
    Globs::new([glob]).unwrap_or_default().samples().into_iter()
}

fn extensions(language: Language) -> Vec<String> {
    language.file_types().definitions().iter().flat_map(|kind| kind.globs()).cloned().collect()
}
