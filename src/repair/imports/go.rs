//! The imports of Go. They bind a package's name, and one that is not used does not compile.

use std::collections::HashSet;
use std::sync::Arc;

use lazy_regex::{regex, regex_find};
use tree_sitter::Node;

use super::code::{Code, is_implied};
use super::context::{Refusable, doubted};
use super::language::{Import, Language, Place, Statement};
use super::order::{Key, Order};
use crate::finding::{Need, NeedKind};
use crate::repo::imports::{Binding, BindingKind, FileId, package_name};
use crate::repo::names::Space;
use crate::repo::packages::ManifestFile;
use crate::source::{Span, path};

pub(super) struct Go;

impl Language for Go {
    fn import(
        &self,
        code: &Code<'_>,
        need: &Need,
        mut home: Vec<FileId>,
    ) -> Refusable<Option<Import>> {
        let (context, from) = (code.context, need.from.as_str());
        if home.is_empty() && !code.family.is_standard(from) {
            home = files_in(code, from);
        }
        let folder = home.first().map(|&file| path::parent(context.path(file)));
        let files = folder.map(|folder| files_in(code, folder)).unwrap_or_default();
        let member = if is_member(need) { Some(&need.name) } else { need.member.as_ref() };
        if let Some(member) =
            member.filter(|_| folder.is_some() && !context.is_example && !need.is_vouched)
        {
            let defines = |file: FileId| {
                context.repo.interface(file).map(|it| it.definitions().any(|name| name == member))
            };
            let found = files
                .iter()
                .map(|&file| Ok((file, defines(file)?)))
                .collect::<Result<Vec<_>, _>>()
                .map_err(doubted)?;
            match found.iter().find(|(_, defines)| *defines) {
                None => return Err(format!("{from} has no `{member}`")),
                Some((file, _)) if *file == code.id => {
                    return Err(format!(
                        "`{member}` is defined in this very file, and might come to call itself"
                    ));
                }
                Some(_) => {}
            }
        }
        let own = context.repo.interface(code.id).map_err(doubted)?;
        if folder == Some(path::parent(code.path)) && !own.package().ends_with("_test") {
            let hidden = member.filter(|member| is_declared_below_top(code, member));
            return hidden.map_or(Ok(None), |member| {
                Err(format!("the name `{member}` is taken in this file"))
            });
        }
        let (module, real) = match folder {
            Some(folder) => {
                let name = context
                    .go_package(&files)
                    .or_else(|| context.is_example.then(|| path::file_name(folder).to_owned()));
                (
                    import_path(code, folder)?,
                    name.ok_or_else(|| format!("{folder} is a program, which nothing can import"))?,
                )
            }
            None => (from.to_owned(), package_name(from).to_owned()),
        };
        if member.is_some_and(|member| !member.starts_with(char::is_uppercase)) {
            return Err(format!("{from} does not export `{}`", member.unwrap_or(&need.name)));
        }
        // The file's own name for the package wins over the rule's.
        let existing = code
            .bindings
            .iter()
            .find(|it| it.module == module && it.kind == BindingKind::Namespace);
        let existing = existing.filter(|it| is_named(code, it)).and_then(|it| it.local.as_ref());
        let local = existing.map(|local| local.text.as_str()).or(qualifier(need)).unwrap_or(&real);
        if existing.is_none() && defined_in_package(code).contains(local) {
            return Err(format!("the name `{local}` is taken in this package"));
        }
        Ok(Some(Import { module, ..Import::new(need, BindingKind::Namespace, local, files) }))
    }

    fn respell(
        &self,
        need: &Need,
        import: Option<&Import>,
        [old, new]: [&str; 2],
    ) -> Refusable<Vec<(Span, String)>> {
        let (written, wanted) = (qualifier(need), import.map(|import| import.local.as_str()));
        if written == wanted {
            return Ok(Vec::new());
        }
        let first = written.unwrap_or(&need.name);
        let places = |text: &str| -> Vec<usize> {
            let paths = regex!(r#""(?:\\.|[^"\\])*"|`[^`]*`|\.?\w+\.?"#).find_iter(text);
            let paths = paths.filter(|it| match written {
                Some(_) => it.as_str().strip_suffix('.') == Some(first),
                None => it.as_str().trim_end_matches('.') == first,
            });
            paths.map(|it| it.start()).collect()
        };
        if !places(old).is_empty() {
            return Err(format!(
                "this file has another name for {}, and `{first}` also stands in the match",
                need.from
            ));
        }
        let (len, prefix) =
            (written.map_or(0, |it| it.len() + 1), wanted.map(|it| format!("{it}.")));
        Ok(places(new)
            .into_iter()
            .map(|at| (at..at + len, prefix.clone().unwrap_or_default()))
            .collect())
    }

    fn place(&self, code: &Code<'_>, site: usize) -> Refusable<Place> {
        let root = code.root(site);
        let clause =
            root.named_children(&mut root.walk()).find(|node| node.kind() == "package_clause");
        let after = clause.map(|clause| clause.end_byte()).or(code.context.is_example.then_some(0));
        Ok(Place {
            after: after.ok_or("the file has no `package` clause")?,
            indent: "import ".to_owned(),
            ..Place::default()
        })
    }

    fn spell(&self, code: &Code<'_>, _: &Need, import: &Import, _: &Place) -> Refusable<String> {
        let (context, module) = (code.context, import.module.as_str());
        let own = context.manifest(code.path, "go.mod")?;
        let own_path = import_path(code, path::parent(code.path)).unwrap_or_default();
        if let Some(at) = format!("/{module}/").rfind("/internal/")
            && !context.is_example
            && (at == 0 || !path::is_within(&own_path, &module[..at - 1]))
        {
            return Err(format!("{module} is internal to other code"));
        }
        let is_in_own = |own: &&Arc<ManifestFile>| {
            let theirs = import
                .home
                .first()
                .and_then(|&file| context.manifest(context.path(file), "go.mod").ok()?);
            let in_workspace = path::ancestors(code.path).any(|folder| {
                path::join(folder, "go.work").is_some_and(|it| context.repo.tree.get(&it).is_some())
            });
            theirs.is_some_and(|theirs| theirs.path == own.path || in_workspace)
                || own.dependencies.iter().any(|listed| path::is_within(module, &listed.name))
        };
        let is_standard = import.home.is_empty() && code.family.is_standard(module);
        if is_standard
            || own.as_ref().filter(is_in_own).is_some()
            || own.is_none() && context.is_example
        {
            return Ok(module.to_owned());
        }
        Err(match own {
            Some(own) => format!("{} does not require {module}", own.path),
            None => format!("no go.mod requires {module}"),
        })
    }

    /// The comment above `import "C"` is code, so no row may come between them.
    fn statement<'a>(&self, code: &Code<'a>, around: &[Node<'a>]) -> Option<Node<'a>> {
        around
            .iter()
            .copied()
            .find(|node| node.kind() == "import_spec" && code.slice(*node) != "\"C\"")
    }

    fn key(&self, code: &Code<'_>, module: &str, text: &str) -> Key {
        let is_own = || {
            let own = code.context.manifest(code.path, "go.mod").ok().flatten();
            own.is_some_and(|own| {
                own.name.as_ref().is_some_and(|name| path::is_within(module, name))
            })
        };
        let class = if code.family.is_standard(module) { 0 } else { 1 + u8::from(is_own()) };
        Key::new(class, module, "/", text)
    }

    fn orders(&self, _: &Code<'_>) -> Vec<Order<Key>> {
        vec![|a, b| a.module.cmp(&b.module)]
    }

    fn parts_classes(&self, classes: [u8; 2], _: usize) -> bool {
        classes[0] == 0
    }

    fn write(&self, code: &Code<'_>, imports: &[&Import], _: &str) -> String {
        let Import { module, local, home, .. } = imports[0];
        // As goimports does, it writes out a name that the path does not suggest.
        let is_plain = package_name(module) == local
            && code.context.go_package(home).is_none_or(|real| real == *local);
        if is_plain { format!("\"{module}\"") } else { format!("{local} \"{module}\"") }
    }

    fn rewrite(
        &self,
        _: &Code<'_>,
        _: &Statement<'_>,
        _: &[&Binding],
        _: &[&Import],
    ) -> Option<String> {
        None
    }

    fn keeps(&self, code: &Code<'_>, _: &Statement<'_>, binding: &Binding) -> bool {
        !is_named(code, binding)
    }

    fn ensure_tidy(
        &self,
        code: &Code<'_>,
        is_gone: &dyn Fn(&str) -> bool,
        words: &[&str],
    ) -> Refusable<()> {
        let Some(unnamed) =
            code.bindings.iter().find(|it| it.local.is_some() && !is_named(code, it))
        else {
            return Ok(());
        };
        let is_qualifier = |word: &str| {
            let mut mentions = code.scope.mentions(word, Space::Any);
            mentions.next().is_some_and(|(at, _)| code.text[at + word.len()..].starts_with('.'))
        };
        match words.iter().find(|word| {
            is_gone(word) && is_qualifier(word) && !defined_in_package(code).contains(**word)
        }) {
            Some(word) => Err(format!(
                "it may leave {} unused, which may or may not be `{word}`",
                unnamed.module
            )),
            None => Ok(()),
        }
    }

    /// One declaration that gains a line gets brackets, and brackets that hold nothing go.
    fn frame(&self, code: &Code<'_>, span: Span, new: String) -> (Span, String) {
        let declarations =
            |text: &str| text.lines().filter(|line| line.starts_with("import ")).count();
        if declarations(&code.text[span.clone()]) < 2 && declarations(&new) > 1 {
            let line = |line: &str| match line.strip_prefix("import ").unwrap_or(line) {
                "" => "\n".to_owned(),
                rest => format!("\t{rest}\n"),
            };
            return (span, format!("import (\n{})\n", new.lines().map(line).collect::<String>()));
        }
        let opening = regex_find!(r"(?m:^)import \(\s*\z", &code.text[..span.start]);
        match opening.zip(regex_find!(r"\A\s*\)[ \t]*\n?", &code.text[span.end..])) {
            Some((opening, closing)) if new.is_empty() => {
                (span.start - opening.len()..span.end + closing.len(), new)
            }
            _ => (span, new),
        }
    }
}

/// Whether the rule names a member of the package, and not the package.
fn is_member(need: &Need) -> bool {
    match need.kind {
        Some(kind) => kind != NeedKind::Module,
        None => {
            !need.qualifier.is_empty()
                || need.name.starts_with(char::is_uppercase)
                || need.member.is_none()
                    && need.name != package_name(need.from.trim_end_matches(".go"))
        }
    }
}

/// What the text of the repair calls the package.
fn qualifier(need: &Need) -> Option<&str> {
    if is_member(need) { need.qualifier.last().map(String::as_str) } else { Some(&need.name) }
}

/// Whether the name that an import binds is known. The path only suggests it, so the file must
/// bear that out by using it.
fn is_named(code: &Code<'_>, binding: &Binding) -> bool {
    let Some(local) = &binding.local else { return false };
    !is_implied(binding)
        || code.family.is_standard(&binding.module)
        || binding.module == "C"
        || !code.locate(&binding.module).is_empty()
        || code
            .scope
            .mentions(&local.text, Space::Any)
            .any(|(_, meant)| meant.contains(&local.span.start))
            && !defined_in_package(code).contains(&local.text)
}

fn is_declared_below_top(code: &Code<'_>, name: &str) -> bool {
    let mut places = code.text.match_indices(name).map(|(at, _)| at + name.len());
    places.any(|at| {
        !code.scope.declarations(name, code.next_line(at), Space::Any).is_empty()
            || !code.scope.declarations(name, at, Space::Any).is_empty()
    })
}

fn files_in(code: &Code<'_>, folder: &str) -> Vec<FileId> {
    let repo = &code.context.repo;
    code.context.memo(folder.to_owned(), || {
        let files = repo.tree.below(folder).iter().filter(|entry| {
            path::parent(&entry.path) == folder
                && entry.path.ends_with(".go")
                && !entry.path.ends_with("_test.go")
        });
        files.map(|entry| repo.file_id(entry)).collect::<Vec<_>>()
    })
}

/// No import may have one of these names, in whichever file it is defined.
fn defined_in_package(code: &Code<'_>) -> Arc<HashSet<String>> {
    let (repo, folder) = (&code.context.repo, path::parent(code.path));
    let package = repo.interface(code.id).map(|own| own.package().to_owned()).unwrap_or_default();
    code.context.memo((folder.to_owned(), package.clone()), || {
        let files = repo
            .tree
            .below(folder)
            .iter()
            .filter(|it| path::parent(&it.path) == folder && it.path.ends_with(".go"));
        let interfaces = files.filter_map(|entry| repo.interface(repo.file_id(entry)).ok());
        let mut names = HashSet::new();
        for interface in interfaces.filter(|interface| interface.package() == package) {
            names.extend(interface.definitions().map(str::to_owned));
        }
        Arc::new(names)
    })
}

fn import_path(code: &Code<'_>, folder: &str) -> Refusable<String> {
    let manifest =
        code.context.manifest(&path::join(folder, "a.go").unwrap_or_default(), "go.mod")?;
    let found = manifest.and_then(|it| {
        Some(format!(
            "{}/{}",
            it.name.as_ref()?,
            folder[it.folder().len()..].trim_start_matches('/')
        ))
    });
    found
        .map(|it| it.trim_end_matches('/').to_owned())
        .ok_or_else(|| format!("no go.mod gives {folder} an import path"))
}
