//! How a JavaScript file names a module: by a relative path, an alias or a package.

use std::sync::Arc;

use lazy_regex::regex_is_match;

use super::code::Code;
use super::context::{Refusable, Seen, doubted};
use super::language::Import;
use crate::finding::{Need, NeedKind};
use crate::parse::manifest::{Purpose, npm_exports};
use crate::repo::imports::{BindingKind, Family, FileId};
use crate::repo::names::{Offer, Space, Symbol};
use crate::repo::packages::ManifestFile;
use crate::repo::paths;
use crate::source::path;

/// How many of the files that name both a package and its export are asked how they import it.
const MAX_WITNESSES: usize = 16;
/// The extensions of sources, and those of what they compile to.
const COMPILED: &[(&str, &str)] = &[
    ("ts", "js"),
    ("tsx", "js"),
    ("js", "js"),
    ("jsx", "jsx"),
    ("mts", "mjs"),
    ("mjs", "mjs"),
    ("cts", "cjs"),
    ("cjs", "cjs"),
];

/// How the name of a source file ends in an import.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Bare,
    Source,
    Compiled,
}

pub(super) fn is_relative(module: &str) -> bool {
    matches!(module.split('/').next(), Some("." | ".."))
}

pub(super) fn is_typescript(file: &str) -> bool {
    matches!(path::extension(file), Some("ts" | "tsx" | "mts" | "cts"))
}

/// Whether a name that is not relative leads into the file's own package.
pub(super) fn is_alias(code: &Code<'_>, module: &str) -> bool {
    code.locate(module).first().is_some_and(|&file| is_own(code, file))
}

fn package(code: &Code<'_>, file: &str) -> Refusable<Option<Arc<ManifestFile>>> {
    code.context.manifest(file, "package.json")
}

fn is_own(code: &Code<'_>, file: FileId) -> bool {
    let manifest = |file: &str| package(code, file).ok().flatten().map(|it| it.path.clone());
    manifest(code.context.path(file)) == manifest(code.path)
}

/// Whether new imports are to be written with `require`.
pub(super) fn is_common_js(code: &Code<'_>) -> bool {
    let has = |kind: &str| code.top_kinds.contains_key(kind);
    if is_typescript(code.path)
        || code.host.is_some()
        || has("import_statement")
        || has("export_statement")
    {
        return false;
    }
    let is_free = |name: &str| code.scope.mentions(name, Space::Any).any(|it| it.1.is_empty());
    let declared = path::ancestors(code.path)
        .find_map(|folder| code.context.repo.manifest(&path::join(folder, "package.json")?).ok()?)
        .and_then(|manifest| Some(manifest.document.as_ref()?.text_at(&["type"])? == "commonjs"));
    match path::extension(code.path) {
        Some("mjs") => false,
        Some("cjs") => true,
        _ if ["require", "module", "exports"].into_iter().any(is_free) => true,
        _ => declared
            .or_else(|| code.usual(|_, seen| Some(seen.text.starts_with("require"))))
            .unwrap_or_else(|| is_among_common_js(code)),
    }
}

/// Where nothing nearby imports, how the nearest file exports.
fn is_among_common_js(code: &Code<'_>) -> bool {
    code.context.memo((code.id, "exports"), || {
        let neighbours = code.context.neighbours(code.id, code.family);
        let opinion = |file: FileId| {
            let source = code.context.source(file).ok()?;
            let first = lazy_regex::regex_find!(
                r"(?m)^(?:export\b|(?:module\.)?exports\b)",
                source.text()
            )?;
            Some(first != "export")
        };
        neighbours.into_iter().flatten().find_map(opinion).unwrap_or(false)
    })
}

pub(super) fn import(code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Import> {
    let (name, from) = (need.name.as_str(), &need.from);
    let (local, is_module) = match &need.qualifier[..] {
        [module] => (module.as_str(), true),
        _ => (name, need.kind == Some(NeedKind::Module)),
    };
    let offer = match home.first().filter(|_| need.kind != Some(NeedKind::Module)) {
        Some(&file) => {
            let asked = if need.kind == Some(NeedKind::Default) { "default" } else { name };
            Some(code.context.repo.offer(code.family, file, asked).map_err(doubted)?)
        }
        None => None,
    };
    let offer = offer.map(|offer| if need.is_vouched { Offer::Member } else { offer });
    let witnessed = || home.is_empty().then(|| usual_kind(code, local, from)).flatten();
    let kind = match (offer, need.kind) {
        (Some(Offer::Missing | Offer::Private), _) if !code.context.is_example => {
            return Err(format!("{from} does not export `{name}`"));
        }
        _ if is_module => {
            witnessed().filter(|it| *it == BindingKind::Default).unwrap_or(BindingKind::Namespace)
        }
        (Some(Offer::Default), _) | (_, Some(NeedKind::Default)) => BindingKind::Default,
        (Some(_), _) | (_, Some(_)) => BindingKind::Named,
        (None, None) => witnessed().unwrap_or_else(|| {
            let symbol =
                Symbol { names: Vec::new(), from: from.trim_start_matches("node:").to_owned() };
            if symbol.is_default(name) { BindingKind::Default } else { BindingKind::Named }
        }),
    };
    let is_type = offer == Some(Offer::Type) && !is_module;
    if is_type && !is_typescript(code.path) && code.host.is_none() {
        return Err(format!("`{name}` is a type, which JavaScript cannot import"));
    }
    Ok(Import { is_type, ..Import::new(need, kind, local, home) })
}

/// How the repository binds `local` from a package, whose own files are not there to tell.
fn usual_kind(code: &Code<'_>, local: &str, from: &str) -> Option<BindingKind> {
    let context = code.context;
    context.memo((local.to_owned(), from.to_owned(), code.family), || {
        let holders = context.holders(code.family, local);
        let from = from.trim_start_matches("node:");
        let names_it = |file: &FileId| {
            let quoted = ['"', '\''].map(|quote| format!("{from}{quote}"));
            context
                .source(*file)
                .is_ok_and(|it| quoted.iter().any(|quoted| it.text().contains(quoted)))
        };
        let witnesses: Vec<_> =
            holders.iter().copied().filter(names_it).take(MAX_WITNESSES).collect();
        const KINDS: [BindingKind; 3] =
            [BindingKind::Namespace, BindingKind::Default, BindingKind::Named];
        let choice = context.vote(&witnesses, |_, statements| {
            let seen = statements
                .last()
                .filter(|seen| seen.module().trim_start_matches("node:") == from)?;
            let binding = seen
                .bindings
                .iter()
                .find(|it| it.local.as_ref().is_some_and(|it| it.text == local))?;
            let is_renamed = binding.imported.as_ref().is_some_and(|it| it.text != local);
            // What `require` gives is a module's default export.
            let is_required =
                binding.kind == BindingKind::Namespace && seen.text.starts_with("require");
            let kind = if is_required { BindingKind::Default } else { binding.kind };
            KINDS.iter().position(|it| *it == kind).filter(|_| !is_renamed)
        });
        choice.map(|index| KINDS[index])
    })
}

pub(super) fn module(code: &Code<'_>, need: &Need, import: &Import) -> Refusable<String> {
    let Some(&target) = import.home.first() else { return outside(code, &need.from) };
    let file = code.context.path(target).as_str();
    if is_common_js(code) && !code.context.is_example {
        let source = code.context.source(target)?;
        let is_module = regex_is_match!(r"(?m)^\s*export[\s{*]", source.text());
        if is_module && (is_own(code, target) || import.kind == BindingKind::Default) {
            return Err(format!("this file is CommonJS, and {file} is a module"));
        }
    }
    let leads = |module: &String| code.locate(module).contains(&target);
    let mut own = code
        .bindings
        .iter()
        .filter(|it| {
            !is_always_module(code.path) || !code.text[it.statement.start..].starts_with("require")
        })
        .map(|binding| binding.module.clone())
        .filter(|it| !it.contains(['?', '!']));
    if let Some(module) = own.find(leads) {
        return Ok(module);
    }
    let relative = match paths::relative(path::parent(code.path), file) {
        up if up.starts_with("../") => up,
        down => format!("./{down}"),
    };
    let is_near = relative.starts_with("./");
    // `Some(None)` is a vote for a relative path.
    let opinion = |neighbour: FileId, seen: &Seen, as_near: bool| {
        let &other = code.context.locate(code.family, neighbour, seen.module()).first()?;
        let other_file = code.context.path(other).as_str();
        let is_below = path::is_within(other_file, path::parent(code.context.path(neighbour)));
        match is_relative(seen.module()) {
            _ if as_near && is_below != is_near || is_own(code, other) != is_own(code, target) => {
                None
            }
            true => is_own(code, target).then_some(None),
            // Node knows no alias of a compiler's or a bundler's.
            false
                if path::extension(code.path) == Some("mjs")
                    && !is_always_module(code.context.path(neighbour)) =>
            {
                None
            }
            false => aliased(seen.module(), other_file, file).filter(leads).map(Some),
        }
    };
    let usual = || {
        let same = code.usual(|neighbour, seen| opinion(neighbour, seen, true));
        same.or_else(|| code.usual(|neighbour, seen| opinion(neighbour, seen, false)))
    };
    let named =
        Some(need.from.clone()).filter(|from| !file.starts_with(from.as_str())).filter(leads);
    if !is_own(code, target)
        && let Some(other) = package(code, file)?
    {
        return match in_package(code, need, import, &other, named) {
            Ok(module) => Ok(module),
            // An alias of the compiler's may lead into a package that no manifest lists.
            Err(why) => {
                let is_alias = |module: &String| {
                    other.name.as_ref().is_none_or(|name| !path::is_within(module, name))
                };
                usual().flatten().filter(is_alias).ok_or(why)
            }
        };
    }
    if let Some(module) = usual().unwrap_or(named) {
        return Ok(module);
    }
    let endings = [usual_ending(code, file), Ending::Compiled, Ending::Source];
    let mut spellings = endings.into_iter().flat_map(|ending| with_ending(&relative, ending));
    spellings.find(leads).ok_or_else(|| format!("no relative path leads to {file} alone"))
}

fn outside(code: &Code<'_>, from: &str) -> Refusable<String> {
    if code.family.is_standard(from) {
        let bare = from.trim_start_matches("node:");
        let own = code.bindings.iter().find(|it| it.module.trim_start_matches("node:") == bare);
        let has_scheme = code.usual(|_, seen| {
            code.family.is_standard(seen.module()).then(|| seen.module().starts_with("node:"))
        });
        return Ok(match (own, has_scheme) {
            (Some(own), _) => own.module.clone(),
            (None, Some(true)) => format!("node:{bare}"),
            (None, _) => from.to_owned(),
        });
    }
    let name: Vec<_> = from.split('/').take(1 + usize::from(from.starts_with('@'))).collect();
    // A scheme such as `jsr:` names the registry, and a framework has modules of its own.
    let is_provided = || {
        let found = code.context.repo.module(code.family, code.id, from);
        regex_is_match!(r"\A(\$|#|[a-z]+:)", from)
            && found.import.as_ref().is_some_and(|it| it.doubt.is_none())
    };
    if !is_provided() {
        ensure_declared(code, &name.join("/"))?;
    }
    Ok(from.to_owned())
}

fn ensure_declared(code: &Code<'_>, name: &str) -> Refusable<()> {
    let Some(own) = package(code, code.path)? else {
        return if code.context.is_example {
            Ok(())
        } else {
            Err(format!("no package.json declares `{name}`"))
        };
    };
    let listed = |manifest: &ManifestFile| -> Vec<Purpose> {
        manifest.dependencies.iter().filter(|it| it.key == name).map(|it| it.purpose).collect()
    };
    let purposes = listed(&own);
    if purposes.iter().any(|purpose| *purpose != Purpose::Dev) {
        return Ok(());
    }
    let above =
        path::ancestors(&own.path).skip(1).filter_map(|folder| path::join(folder, "package.json"));
    let mut above = above.filter_map(|file| code.context.repo.manifest(&file).ok().flatten());
    let is_installed = !purposes.is_empty() || above.any(|manifest| !listed(&manifest).is_empty());
    // A bundled application may list all that it uses for development.
    let is_loaded_nearby = || {
        let loads = |seen: &Seen| {
            path::is_within(seen.module(), name) && !seen.text.starts_with("import type")
        };
        let is_product =
            |file| code.context.repo.is_product_code(code.context.path(file)) == Ok(true);
        code.usual(|file, seen| (loads(seen) && is_product(file)).then_some(())).is_some()
    };
    match (is_installed && (!code.is_product() || is_loaded_nearby()), purposes.is_empty()) {
        (true, _) => Ok(()),
        (false, true) => Err(format!("{} does not declare `{name}`", own.path)),
        (false, false) => Err(format!("{} declares `{name}` only for development", own.path)),
    }
}

/// By an entry point of the package `other`, which holds the file.
fn in_package(
    code: &Code<'_>,
    need: &Need,
    import: &Import,
    other: &ManifestFile,
    named: Option<String>,
) -> Refusable<String> {
    let (target, file) = (import.home[0], code.context.path(import.home[0]));
    let name = other.name.as_deref().ok_or_else(|| format!("{} names no package", other.path))?;
    ensure_declared(code, name)?;
    let within = file[other.folder().len()..].trim_start_matches('/');
    let tails = std::iter::successors(Some(within), |tail| Some(tail.split_once('/')?.1));
    let tails: Vec<_> = tails
        .flat_map(|tail| [Ending::Bare, Ending::Compiled].map(|it| with_ending(tail, it)))
        .flatten()
        .collect();
    let exports = other.document.as_ref().and_then(|document| document.get("exports"));
    let keys =
        exports.iter().flat_map(|table| table.members()).filter_map(|it| it.key.strip_prefix("./"));
    let mut subpaths: Vec<_> =
        std::iter::once(String::new()).chain(keys.map(str::to_owned)).collect();
    let patterns: Vec<_> = subpaths.extract_if(.., |key| key.contains('*')).collect();
    subpaths.extend(
        patterns.iter().flat_map(|key| tails.iter().map(|tail| key.replacen('*', tail, 1))),
    );
    match exports {
        Some(_) => subpaths.retain(|subpath| !npm_exports::exported(other, subpath).is_empty()),
        None => subpaths.extend(with_ending(within, usual_ending(code, file))),
    }
    let entries =
        subpaths.iter().map(|subpath| format!("{name}/{subpath}").trim_end_matches('/').to_owned());
    let entries: Vec<_> = entries.collect();
    let is_direct = |module: &&String| code.locate(module).contains(&target);
    let symbol = Symbol { names: vec![vec![need.name.clone()]], from: file.to_string() };
    let passes_on = |module: &&String| {
        import.kind == BindingKind::Named
            && code.context.repo.passes_on(
                Family::JavaScript,
                code.id,
                (module.as_str(), &need.name),
                &symbol,
            )
    };
    let imported =
        entries.iter().filter(|module| code.bindings.iter().any(|it| it.module == **module));
    let usual = || {
        code.usual(|_, seen| {
            entries
                .iter()
                .find(|it| *it == seen.module())
                .filter(|it| is_direct(it) || passes_on(it))
        })
    };
    let found = named.as_ref().or_else(|| imported.into_iter().find(passes_on)).or_else(usual);
    let found =
        found.or_else(|| entries.iter().find(is_direct)).or_else(|| entries.iter().find(passes_on));
    found.cloned().ok_or_else(|| format!("no entry point of `{name}` exports `{}`", need.name))
}

/// `target` by the alias through which `module` leads to `file`.
fn aliased(module: &str, file: &str, target: &str) -> Option<String> {
    let ending = ending_of(module, file)?;
    let place = with_ending(file, ending)
        .into_iter()
        .find(|it| path::file_name(it) == path::file_name(module))?;
    let shared = path::shared_tail(module, &place);
    let [alias, folder] = [module, place.as_str()].map(|whole| {
        let names: Vec<_> = whole.split('/').collect();
        names[..names.len() - shared].join("/")
    });
    let rest = target.strip_prefix(&folder).filter(|_| path::is_within(target, &folder))?;
    let module = format!("{alias}/{}", rest.trim_start_matches('/'));
    with_ending(module.trim_start_matches('/'), ending).into_iter().next()
}

/// `None` for a file that is no script, and so keeps its extension under any style.
fn ending_of(module: &str, file: &str) -> Option<Ending> {
    let (source, compiled) = COMPILED.iter().find(|row| Some(row.0) == path::extension(file))?;
    Some(match path::extension(module) {
        Some(written) if written == *compiled => Ending::Compiled,
        Some(written) if written == *source => Ending::Source,
        _ => Ending::Bare,
    })
}

fn is_always_module(file: &str) -> bool {
    matches!(path::extension(file), Some("mjs" | "mts"))
}

fn usual_ending(code: &Code<'_>, target: &str) -> Ending {
    let is_plain = |file: &str| matches!(path::extension(file), Some("js" | "mjs" | "cjs"));
    let is_module = !is_typescript(code.path) && !is_common_js(code);
    // That `require` or a compiler finds a file without its extension does not show that `import` will.
    let may_omit = |file: FileId, seen: &Seen| match seen.text.starts_with("require") {
        true => !is_module && !is_always_module(code.path),
        false if file == code.id => true,
        false if is_always_module(code.path) => false,
        false => {
            !(is_module
                && is_plain(code.path)
                && is_plain(target)
                && is_typescript(code.context.path(file)))
        }
    };
    let usual = code.usual(|file, seen| {
        let &other = code.context.locate(code.family, file, seen.module()).first()?;
        ending_of(seen.module(), code.context.path(other)).filter(|&it| {
            is_relative(seen.module()) && (it != Ending::Bare || may_omit(file, seen))
        })
    });
    usual.unwrap_or_else(|| {
        let is_strict = match is_typescript(code.path) {
            true => ["moduleResolution", "module"]
                .into_iter()
                .find_map(|key| code.context.repo.compiler_option(code.path, key))
                .is_some_and(|mode| regex_is_match!(r"(?i)\Anode(next|1[6-9]|[2-9]\d)", &mode)),
            false => code.host.is_none() && !is_common_js(code),
        };
        if is_strict { Ending::Compiled } else { Ending::Bare }
    })
}

/// The ways to write the path of a file, the shortest first.
fn with_ending(file: &str, ending: Ending) -> Vec<String> {
    let known =
        COMPILED.iter().find_map(|row| Some((file.strip_suffix(row.0)?.strip_suffix('.')?, row.1)));
    let Some((stem, compiled)) = known else { return vec![file.to_owned()] };
    let stem = stem.strip_suffix(".d").unwrap_or(stem);
    match ending {
        Ending::Source => vec![file.to_owned()],
        // `.mjs` and `.cjs` are never implied.
        Ending::Bare if compiled.starts_with("js") => {
            let folder = stem.strip_suffix("/index").filter(|folder| !folder.ends_with('.'));
            folder.into_iter().chain([stem]).map(str::to_owned).collect()
        }
        Ending::Bare | Ending::Compiled => vec![format!("{stem}.{compiled}")],
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_alias_is_learnt_from_one_use() {
        for (module, file, target, expected) in [
            ("~/db/a", "app/db/a.ts", "app/log.ts", Some("~/log")),
            ("@/a.js", "src/a.ts", "src/log/index.ts", Some("@/log/index.js")),
            ("@/db", "src/db/index.ts", "src/log/index.ts", Some("@/log")),
            ("db/a", "src/db/a.ts", "src/log.mts", Some("log.mjs")),
            ("@db/a", "src/db/a.ts", "src/log.ts", None),
            ("config", "src/settings.ts", "src/log.ts", None),
        ] {
            assert_eq!(super::aliased(module, file, target).as_deref(), expected, "{module}");
        }
    }
}
