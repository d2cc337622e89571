//! How a Python file names a module, and whether its project has it.

use super::code::Code;
use super::context::{Refusable, doubted};
use super::language::Import;
use crate::finding::{Need, NeedKind};
use crate::parse::manifest::{Ecosystem, Purpose};
use crate::repo::imports::{BindingKind, FileId, is_named_after};
use crate::repo::names::Offer;
use crate::source::{path, words};

/// What the module `datetime` has. All else that follows `datetime.` is of the class of that name.
const IN_DATETIME: &str = "date datetime time timedelta timezone tzinfo UTC MINYEAR MAXYEAR";

/// With its module's full name.
pub(super) fn import(code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Import> {
    let (name, is_file) =
        (need.name.as_str(), need.from.contains('/') || need.from.ends_with(".py"));
    let module = match home.first().filter(|_| is_file) {
        Some(&file) => full_name(code, file)
            .ok_or_else(|| format!("{} is not on this file's import path", need.from))?,
        None => need.from.clone(),
    };
    let offer = home.first().map(|&file| code.context.repo.offer(code.family, file, name));
    let is_offered = offer.transpose().map_err(doubted)?.map(|offer| offer == Offer::Member);
    let (parent, last) = module.rsplit_once('.').unwrap_or(("", &module));
    let takes_member = need.member.as_deref().is_some_and(|member| {
        module != "datetime" || words::is_among(IN_DATETIME, member) && member != "utc"
    });
    let is_module = match need.kind {
        Some(kind) => kind == NeedKind::Module,
        None => {
            need.qualifier.is_empty() && name == last && takes_member && is_offered != Some(true)
        }
    };
    if !is_module && is_offered == Some(false) && !code.context.is_example {
        return Err(format!("{} has no `{name}`", need.from));
    }
    let (kind, local, module) = match (&need.qualifier[..], is_module) {
        ([], false) => (BindingKind::Named, name, module.as_str()),
        ([first, ..], _) if need.qualifier.join(".") == module => {
            (BindingKind::Namespace, first.as_str(), module.as_str())
        }
        ([] | [_], _) => match need.qualifier.first().map_or(name, String::as_str) {
            local if local == last && !parent.is_empty() => (BindingKind::Named, local, parent),
            local => (BindingKind::Namespace, local, module.as_str()),
        },
        _ => return Err(format!("`{}` is not the module `{module}`", need.qualifier.join("."))),
    };
    Ok(Import { module: module.to_owned(), ..Import::new(need, kind, local, home) })
}

/// The name under which the file of `code` finds `file`.
fn full_name(code: &Code<'_>, file: FileId) -> Option<String> {
    let whole = code.context.path(file);
    let stem = whole.rsplit_once('.').map_or(whole.as_str(), |(stem, _)| stem);
    let stem = stem.strip_suffix("/__init__").unwrap_or(stem);
    let is_package = |folder: &str| {
        !folder.is_empty() && code.context.repo.tree.get(&format!("{folder}/__init__.py")).is_some()
    };
    let named = |root: &str| {
        let name = stem[root.len()..].trim_start_matches('/').replace('/', ".");
        let is_valid = lazy_regex::regex_is_match!(r"\A[^\W\d]\w*(\.[^\W\d]\w*)*\z", &name);
        (is_valid && !is_package(root) && code.locate(&name).contains(&file)).then_some(name)
    };
    // The shortest first.
    let names: Vec<_> =
        path::ancestors(stem).filter_map(|root| Some((root, named(root)?))).collect();
    let top = |module: &'_ str| module.split('.').next().unwrap_or_default().to_owned();
    let usual =
        code.usual(|_, seen| names.iter().position(|(_, name)| top(name) == top(seen.module())));
    // A file's own folder is on the path only while that file is the program.
    let is_sure = |(root, _): &&(&str, String)| {
        *root != path::parent(code.path)
            || is_program(code)
            || root.is_empty()
            || path::file_name(root) == "src"
            || code.context.repo.is_package_root(root)
    };
    let found =
        usual.map(|index| &names[index]).or_else(|| names.iter().find(is_sure)).or(names.first());
    found.map(|(_, name)| name.clone())
}

fn is_program(code: &Code<'_>) -> bool {
    code.text.starts_with("#!")
        || lazy_regex::regex_is_match!(r#"__name__\s*==\s*["']__main__"#, code.text)
}

pub(super) fn module(code: &Code<'_>, import: &Import) -> Refusable<String> {
    let module = import.module.as_str();
    ensure_declared(code, module, import.home.first().copied())?;
    let own = import
        .home
        .first()
        .filter(|_| import.kind == BindingKind::Named)
        .and_then(|_| full_name(code, code.id));
    let Some(own) = own else { return Ok(module.to_owned()) };
    let mut package: Vec<_> = own.split('.').collect();
    if !path::file_name(code.path).starts_with("__init__.") {
        package.pop();
    }
    let relative = |module: &str| {
        let names: Vec<_> = module.split('.').collect();
        let shared = names.iter().zip(&package).take_while(|(a, b)| a == b).count();
        (shared > 0).then(|| ".".repeat(package.len() - shared + 1) + &names[shared..].join("."))
    };
    let Some(dotted) = relative(module).filter(|it| code.locate(it) == code.locate(module)) else {
        return Ok(module.to_owned());
    };
    let mut written = code.bindings.iter().filter(|it| it.kind == BindingKind::Named);
    if let Some(same) = written.find(|it| it.module == module || it.module == dotted) {
        return Ok(same.module.clone());
    }
    // Many projects write siblings relative, and all else in full.
    let vote = |as_far: bool| {
        code.usual(|file, seen| {
            let is_relative = seen.module().starts_with('.');
            let other =
                if is_relative { seen.module().to_owned() } else { relative(seen.module())? };
            let counts = (file == code.id || !is_program(code))
                && (!as_far || other.starts_with("..") == dotted.starts_with(".."));
            counts.then_some(is_relative)
        })
    };
    Ok(if vote(true).or_else(|| vote(false)) == Some(true) { dotted } else { module.to_owned() })
}

fn ensure_declared(code: &Code<'_>, module: &str, home: Option<FileId>) -> Refusable<()> {
    let (context, top) = (code.context, module.split('.').next().unwrap_or(module));
    let is_top = |other: &str| other.split('.').next() == Some(top);
    // An import that may fail, or that only the type checker sees, shows nothing.
    let is_imported = code
        .bindings
        .iter()
        .any(|it| is_top(&it.module) && code.source.indentation(it.statement.start).is_empty());
    if home.is_none() && code.family.is_standard(top) || is_imported || context.is_example {
        return Ok(());
    }
    let own = context.manifest(code.path, "pyproject.toml")?;
    let other = home
        .map(|file| context.manifest(context.path(file), "pyproject.toml"))
        .transpose()?
        .flatten();
    let other = other.filter(|other| own.as_ref().is_none_or(|own| own.path != other.path));
    let wanted = other.as_ref().and_then(|other| other.name.as_deref());
    if home.is_some() && wanted.is_none() {
        return Ok(());
    }
    let normal = |name: &str| Ecosystem::Python.normalise(name).replace('-', "_");
    let listed = own.iter().flat_map(|own| &own.dependencies).filter(|listed| match wanted {
        Some(wanted) => normal(&listed.name) == normal(wanted),
        None => is_named_after(&normal(&listed.name), &top.to_lowercase()),
    });
    let purposes: Vec<_> = listed.map(|listed| listed.purpose).collect();
    let is_known = || {
        let found = context.repo.module(code.family, code.id, module);
        home.is_none() && found.import.as_ref().is_some_and(|import| import.doubt.is_none())
    };
    let is_listed_in_full = own.as_ref().is_some_and(|own| own.is_complete) && code.is_product();
    let name = wanted.unwrap_or(top);
    match (purposes.is_empty(), &own) {
        (false, _) if purposes.contains(&Purpose::Runtime) || !code.is_product() => Ok(()),
        (false, Some(own)) => {
            Err(format!("{} does not require `{name}` of every installation", own.path))
        }
        // The list may be in a requirements file, or in setup.py.
        _ if !is_listed_in_full && (is_known() || code.is_imported_nearby(is_top)) => Ok(()),
        (_, Some(own)) => Err(format!("{} does not declare `{name}`", own.path)),
        (_, None) => Err(format!("no manifest declares `{name}`")),
    }
}
