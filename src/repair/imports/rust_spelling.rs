//! The path by which a Rust file reaches an item, and whether it may.

use std::collections::HashMap;
use std::sync::Arc;

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::code::{Code, children, is_comment};
use super::context::{Context, Refusable};
use super::language::{Import, Place};
use crate::finding::{Need, NeedKind};
use crate::parse::grammar;
use crate::parse::manifest::Purpose;
use crate::repo::imports::{self, BindingKind, FileId};
use crate::repo::names::{Space, Symbol};
use crate::source::words::is_listed;
use crate::source::{Source, path};

/// Names of the standard library that are known to be no traits.
const STANDARD_TYPES: &str = "Arc AtomicBool AtomicU32 AtomicU64 AtomicUsize BTreeMap BTreeSet \
    BinaryHeap BufReader BufWriter CStr CString Cell Child Command Condvar Cow Cursor Duration Entry \
    ErrorKind ExitCode ExitStatus File Formatter HashMap HashSet Instant IpAddr LazyCell LazyLock \
    LinkedList Mutex Once OnceCell OnceLock OpenOptions Ordering OsStr OsString Path PathBuf \
    PhantomData Pin Range Rc RefCell Reverse RwLock SocketAddr Stdio SystemTime TcpListener \
    TcpStream VecDeque Weak";

/// Something that a file declares at its top.
struct Item {
    kind: String,
    /// As written; empty for a private one.
    visibility: String,
    is_conditional: bool,
    is_exported_macro: bool,
}

/// By name; globs under `*`.
type Items = Arc<HashMap<String, Vec<Item>>>;

pub(super) fn attributes<'a>(source: &'a Source, node: Node<'_>) -> Vec<&'a str> {
    let above = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    let above = above.filter(|it| !is_comment(*it)).take_while(|it| it.kind() == "attribute_item");
    // A match arm holds its own.
    let own = node
        .named_child(0)
        .filter(|it| it.kind() == "attribute_item" && node.kind() == "match_arm");
    above.chain(own).map(|attribute| source.slice(attribute.byte_range())).collect()
}

/// The attributes that leave `node` out of some builds.
pub(super) fn conditions<'a>(source: &'a Source, node: Node<'_>) -> Vec<&'a str> {
    let mut attributes = attributes(source, node);
    attributes.retain(|attribute| {
        regex_is_match!(r"\A#\[\s*(cfg\s*\(|(\w+::)*(test|bench)\b)", attribute)
    });
    attributes
}

fn items(context: &Context<'_>, file: FileId) -> Refusable<Items> {
    context.memo(file, || {
        let source = context.source(file)?;
        context.parse(file, &source, |parsed| {
            let mut items: HashMap<_, Vec<_>> = HashMap::new();
            for ast in parsed.asts()? {
                let bindings = imports::bindings(*ast.lang(), ast, &source);
                for node in children(grammar::root_node(ast)) {
                    let first =
                        bindings.partition_point(|it| it.statement.start < node.start_byte());
                    let bound = bindings[first..].iter().take_while(|it| {
                        it.statement.start < node.end_byte() && node.kind() == "use_declaration"
                    });
                    let bound =
                        bound.map(|it| it.local.as_ref().map_or("*", |local| local.text.as_str()));
                    let defined = node
                        .child_by_field_name("name")
                        .map(|name| source.slice(name.byte_range()));
                    let visibility = node.child(0).filter(|it| it.kind() == "visibility_modifier");
                    for name in bound.chain(defined) {
                        items.entry(name.trim_start_matches("r#").to_owned()).or_default().push(
                            Item {
                                kind: node.kind().to_owned(),
                                visibility: visibility
                                    .map_or("", |it| source.slice(it.byte_range()))
                                    .replace(' ', ""),
                                is_conditional: !conditions(&source, node).is_empty(),
                                is_exported_macro: attributes(&source, node)
                                    .iter()
                                    .any(|it| it.starts_with("#[macro_export")),
                            },
                        );
                    }
                }
            }
            Ok(Arc::new(items))
        })
    })
}

/// The file of exactly this module.
fn file_of(code: &Code<'_>, module: &[String]) -> Option<FileId> {
    let name = module.join("::");
    let found = code.context.repo.module(code.family, code.id, &name);
    found.import.as_ref().filter(|import| import.name == name)?;
    code.locate(&name).first().copied()
}

/// The path from `root` to the module of `file`, by the modules that are really declared.
fn path_from(code: &Code<'_>, root: &str, file: FileId) -> Option<Vec<String>> {
    let stem = code.context.path(file).trim_end_matches(".rs");
    let names: Vec<_> = stem.strip_suffix("/mod").unwrap_or(stem).split('/').collect();
    let tails = (0..=names.len()).rev().map(|skip| [&[root], &names[skip..]].concat());
    let path = tails
        .map(|it| it.into_iter().map(str::to_owned).collect::<Vec<_>>())
        .find(|it| file_of(code, it) == Some(file))?;
    let is_declared = |name: &String| {
        let root = file_of(code, &path[..1]).and_then(|root| items(code.context, root).ok());
        root.is_some_and(|items| items.contains_key(name))
    };
    (code.context.is_example || path.get(1).is_none_or(is_declared)).then_some(path)
}

/// Whether the file may name `path`, and if so, whether some `cfg` leaves it out.
fn access(code: &Code<'_>, path: &[String]) -> Option<bool> {
    let (own, mut is_conditional) = (path_from(code, "crate", code.id).unwrap_or_default(), false);
    for depth in 1..path.len() {
        let (module, name) = (&path[..depth], &path[depth]);
        let items = items(code.context, file_of(code, module)?).ok()?;
        let is_visible = |item: &&Item| match item.visibility.as_str() {
            _ if item.kind == "macro_definition" => false,
            "pub" => true,
            _ if path[0] != "crate" => false,
            "pub(crate)" => true,
            "pub(super)" => own.starts_with(&module[..depth - 1]),
            _ => own.starts_with(module),
        };
        let found: Vec<_> = items.get(name).or(items.get("*"))?.iter().filter(is_visible).collect();
        found.first()?;
        // Twins for several platforms leave no build without it.
        is_conditional |=
            matches!(found[..], [only] if only.is_conditional) && !own.starts_with(&path[..=depth]);
    }
    Some(is_conditional)
}

/// With the full path of its module.
pub(super) fn import(code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Option<Import>> {
    let (name, written) =
        (&need.name, need.from.split("::").map(str::to_owned).collect::<Vec<_>>());
    let is_file = need.from.ends_with(".rs");
    let target = home.first().copied().filter(|_| is_file || file_of(code, &written).is_some());
    let has_item =
        target.map(|file| items(code.context, file)).transpose()?.map(|it| it.contains_key(name));
    let mut modules = match target.filter(|_| is_file) {
        Some(file) => module_of(code, file)?,
        None => written,
    };
    let names_module = need.kind == Some(NeedKind::Module)
        || need.kind.is_none()
            && need.member.is_some()
            && modules.last() == Some(name)
            && has_item != Some(true);
    if !names_module {
        modules.push(name.clone());
    }
    let path = match target.filter(|_| !code.context.is_example) {
        Some(file) => reachable(code, need, file, modules, names_module)?,
        None => modules,
    };
    let cut = path.len() - 1;
    let first = cut
        .checked_sub(need.qualifier.len())
        .filter(|&first| path[first..cut] == need.qualifier[..] && path[cut] == *name);
    let first = first.ok_or_else(|| {
        format!("`replace` does not write `{name}` as the end of `{}`", path.join("::"))
    })?;
    if first == 0 {
        return ensure_declared(code, &path[0], false).map(|()| None);
    }
    let space = match need.is_macro {
        _ if first < cut || need.member.is_some() => Space::Type,
        true => Space::Macro,
        false => Space::Any,
    };
    let import = Import::new(need, BindingKind::Named, &path[first], home);
    Ok(Some(Import { module: path[..first].join("::"), space, ..import }))
}

/// From this crate's root, or else from the name of the crate that holds it.
fn module_of(code: &Code<'_>, file: FileId) -> Refusable<Vec<String>> {
    let whole = code.context.path(file);
    let other = code.context.manifest(whole, "Cargo.toml")?;
    let own = code.context.manifest(code.path, "Cargo.toml")?;
    let package = other.as_ref().and_then(|it| it.name.as_ref());
    let renamed = own
        .iter()
        .flat_map(|own| &own.dependencies)
        .find(|it| Some(&it.name) == package && it.supply.is_alias);
    let name = renamed
        .map(|it| &it.key)
        .or(other.as_ref().and_then(|it| it.library_name.as_ref()))
        .or(package);
    let inner = path_from(code, "crate", code.id).and_then(|_| path_from(code, "crate", file));
    let found = inner.or_else(|| path_from(code, &name?.replace('-', "_"), file));
    found.ok_or_else(|| match (package, own) {
        (Some(package), Some(own)) if own.name.as_ref() != Some(package) => {
            format!("{} does not declare `{package}`", own.path)
        }
        _ => format!("no path of modules leads from here to {whole}"),
    })
}

/// `path` itself, or a shorter one by which a module above passes the item on.
fn reachable(
    code: &Code<'_>,
    need: &Need,
    file: FileId,
    path: Vec<String>,
    names_module: bool,
) -> Refusable<Vec<String>> {
    let (name, cut) = (&need.name, path.len() - 1);
    let own = items(code.context, file)?;
    if own.get(name).is_some_and(|items| items.iter().any(|item| item.is_exported_macro)) {
        return Ok(vec![path[0].clone(), name.clone()]);
    }
    if need.is_vouched && path[0] == "crate" && access(code, &path[..cut]).is_some() {
        return Ok(path);
    }
    let symbol =
        Symbol { names: vec![vec![name.clone()]], from: code.context.path(file).to_string() };
    let shorter = (1..=cut)
        .rev()
        .filter(|_| !names_module)
        .map(|depth| [&path[..depth], &path[cut..]].concat());
    let is_it = |other: &Vec<String>| {
        let module = other[..other.len() - 1].join("::");
        code.context.repo.passes_on(code.family, code.id, (&module, name), &symbol)
    };
    let mut paths = names_module.then(|| path.clone()).into_iter().chain(shorter.filter(is_it));
    let is_defined = names_module || own.contains_key(name) || own.contains_key("*");
    paths.find(|it| is_defined && access(code, it).is_some()).ok_or_else(|| match is_defined {
        true => format!("`{}` is not visible from here", path.join("::")),
        false => format!("{} has no `{name}`", need.from),
    })
}

pub(super) fn module(
    code: &Code<'_>,
    need: &Need,
    import: &Import,
    place: &Place,
) -> Refusable<String> {
    let module: Vec<_> = import.module.split("::").map(str::to_owned).collect();
    ensure_declared(code, &module[0], place.is_conditional)?;
    let written = need.qualifier.iter().skip(1).chain(need.qualifier.first().map(|_| &need.name));
    let whole: Vec<_> = module.iter().chain([&import.local]).chain(written).cloned().collect();
    if !place.is_conditional && code.is_product() && access(code, &whole) == Some(true) {
        return Err(format!("`{}` is there only under a `cfg`", whole.join("::")));
    }
    let own = path_from(code, "crate", code.id).unwrap_or_default();
    let parent = &own[..own.len().saturating_sub(1)];
    let Some(rest) = module.strip_prefix(parent).filter(|_| place.scope == 0 && !parent.is_empty())
    else {
        return Ok(import.module.clone());
    };
    let relative = std::iter::once("super")
        .chain(rest.iter().map(String::as_str))
        .collect::<Vec<_>>()
        .join("::");
    let is_top = |at: usize| code.source.indentation(at).is_empty();
    let mut same = code.bindings.iter().filter(|it| {
        is_top(it.statement.start) && [&relative, &import.module].contains(&&it.module)
    });
    let prefix = parent.join("::");
    let usual = || {
        code.usual(|file, seen| {
            let is_sibling = path::parent(code.context.path(file)) == path::parent(code.path);
            let is_relative = seen.module().starts_with("super::");
            (is_sibling && (is_relative || seen.module().starts_with(&prefix)))
                .then_some(is_relative)
        })
    };
    let is_relative = same.next().map(|it| it.module == relative).or_else(usual);
    Ok(if is_relative == Some(true) { relative } else { import.module.clone() })
}

/// `is_conditional` code, such as a test, may use what not every build has.
fn ensure_declared(code: &Code<'_>, name: &str, is_conditional: bool) -> Refusable<()> {
    if name == "crate" || code.family.is_standard(name) {
        let root =
            file_of(code, &["crate".to_owned()]).and_then(|root| code.context.source(root).ok());
        let lacks_std = name == "std"
            && root.is_some_and(|root| regex_is_match!(r"(?m)^#!\[no_std\]", root.text()));
        let is_at_hand = !lacks_std && name != "alloc" || is_conditional || is_named(code, name);
        return if is_at_hand { Ok(()) } else { Err(format!("this crate may not have `{name}`")) };
    }
    let Some(own) = code.context.manifest(code.path, "Cargo.toml")? else {
        return if code.context.is_example {
            Ok(())
        } else {
            Err(format!("no Cargo.toml declares `{name}`"))
        };
    };
    let found = code.context.repo.module(code.family, code.id, name);
    let names =
        found.import.iter().flat_map(|import| &import.packages).map(String::as_str).chain([name]);
    let is_it = |key: &str| names.clone().any(|name| key.replace('-', "_") == name);
    let listed: Vec<_> = own
        .dependencies
        .iter()
        .filter(|it| it.purpose != Purpose::Workspace && is_it(&it.key))
        .collect();
    let table = if path::file_name(code.path) == "build.rs" {
        "build-dependencies"
    } else {
        "dependencies"
    };
    let is_always = listed.iter().any(|it| {
        own.document
            .as_ref()
            .and_then(|document| document.at(&[table, &it.key]))
            .is_some_and(|entry| !entry.is_true("optional"))
    });
    let is_for_tests = listed.iter().any(|it| it.purpose == Purpose::Dev)
        && (is_conditional || !code.is_product());
    if is_always
        || is_for_tests
        || own.library_name.as_deref().or(own.name.as_deref()).is_some_and(is_it)
    {
        Ok(())
    } else if listed.is_empty() {
        Err(format!("{} does not declare `{name}`", own.path))
    } else if is_named(code, name) {
        Ok(())
    } else {
        Err(format!("{} does not declare `{name}` for every build", own.path))
    }
}

/// Whether the file imports from a crate in every build that has the file.
fn is_named(code: &Code<'_>, name: &str) -> bool {
    let mut own = code.bindings.iter().filter(|it| it.module.split("::").next() == Some(name));
    own.any(|it| {
        code.around(it.statement.clone())
            .into_iter()
            .all(|node| conditions(code.source, node).is_empty())
    })
}

/// A trait may be imported for its methods alone, which no name shows.
pub(super) fn may_be_trait(code: &Code<'_>, module: &str, name: &str) -> bool {
    if code.family.is_standard(module) {
        return !is_listed(STANDARD_TYPES, name);
    }
    let module: Vec<_> = module.split("::").map(str::to_owned).collect();
    let items = file_of(code, &module).and_then(|file| items(code.context, file).ok());
    let is_type = |item: &Item| {
        matches!(item.kind.as_str(), "struct_item" | "enum_item" | "type_item" | "union_item")
    };
    !items.is_some_and(|items| items.get(name).is_some_and(|found| found.iter().all(is_type)))
}
