//! The names that a file's imports bind, each with the nodes that spell it.

use super::{Code, Id};

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub(crate) module: String,
    /// What is taken from the module, and where that is written. `None` for the module as a whole.
    pub(crate) item: Option<(String, Id)>,
    /// The name by which the file knows it.
    pub(crate) local: String,
    pub(crate) statement: Id,
}

impl Binding {
    pub(crate) fn item_name(&self) -> Option<&str> {
        self.item.as_ref().map(|item| item.0.as_str())
    }

    pub(crate) fn is_relative(&self) -> bool {
        let first = self.module.split("::").next();
        self.module.starts_with(['.', '~', '#'])
            || self.module.starts_with("@/")
            || matches!(first, Some("crate" | "super" | "self"))
    }
}

pub(crate) fn is_import(code: &Code, id: Id) -> bool {
    matches!(
        code[id].kind,
        "import_statement" | "import_from_statement" | "import_declaration" | "use_declaration"
    )
}

pub(crate) fn bindings(code: &Code) -> Vec<Binding> {
    let mut found = Vec::new();
    for statement in code.subtree(0) {
        let mut add = |module: &str, item: Option<Id>, local: &str| {
            let item = item.map(|id| (code.text(id).to_owned(), id));
            let (module, local) = (module.to_owned(), local.to_owned());
            found.push(Binding { module, item, local, statement });
        };
        match (code[statement].kind, code.child(statement, "source")) {
            ("import_statement", Some(source)) => javascript(code, statement, source, &mut add),
            ("import_statement" | "import_from_statement", None) => {
                python(code, statement, &mut add)
            }
            ("import_spec", _) => go(code, statement, &mut add),
            ("use_declaration", _) => {
                code.child(statement, "argument")
                    .into_iter()
                    .for_each(|argument| rust(code, argument, "", &mut add));
            }
            _ => {}
        }
    }
    found
}

type Add<'a> = dyn FnMut(&str, Option<Id>, &str) + 'a;

fn unquoted(code: &Code, id: Id) -> &str {
    code.text(id).trim_matches(['"', '\'', '`'])
}

/// The name in `name as alias`, and the text of the alias, else of the name.
fn aliased(code: &Code, id: Id) -> (Id, &str) {
    let name = code.child(id, "name").unwrap_or(id);
    (name, code.text(code.child(id, "alias").unwrap_or(name)))
}

fn javascript(code: &Code, statement: Id, source: Id, add: &mut Add<'_>) {
    let module = unquoted(code, source);
    if code.named_children(statement).len() == 1 {
        add(module, None, "");
    }
    for id in code.subtree(statement) {
        let parent = code[id].parent.map_or("", |parent| code[parent].kind);
        if code[id].kind == "import_specifier" {
            let (name, local) = aliased(code, id);
            add(module, Some(name), local);
        } else if code.is_name(id) && matches!(parent, "import_clause" | "namespace_import") {
            add(module, None, code.text(id));
        }
    }
}

fn python(code: &Code, statement: Id, add: &mut Add<'_>) {
    for &id in code[statement].children.iter().filter(|&&id| code[id].field == "name") {
        let (name, local) = aliased(code, id);
        match code.child(statement, "module_name") {
            Some(module) => add(code.text(module), code.leaves(name).next(), local),
            None => add(code.text(name), None, local.split('.').next().unwrap_or(local)),
        }
    }
}

fn go(code: &Code, spec: Id, add: &mut Add<'_>) {
    let Some(module) = code.child(spec, "path").map(|path| unquoted(code, path)) else { return };
    let is_version =
        |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let package = module.rsplit(['/', '.']).find(|part| !is_version(part)).unwrap_or(module);
    add(module, None, code.child(spec, "name").map_or(package, |name| code.text(name)));
}

fn rust(code: &Code, id: Id, prefix: &str, add: &mut Add<'_>) {
    let path = code.child(id, "path");
    let longer = match path {
        Some(path) if prefix.is_empty() => code.text(path).to_owned(),
        Some(path) => format!("{prefix}::{}", code.text(path)),
        None => prefix.to_owned(),
    };
    match code[id].kind {
        "identifier" => add(prefix, Some(id), code.text(id)),
        "scoped_identifier" | "scoped_use_list" => {
            code[id].children.last().into_iter().for_each(|&last| rust(code, last, &longer, add));
        }
        "use_list" => code[id].children.iter().for_each(|&item| rust(code, item, prefix, add)),
        "use_as_clause" => {
            let (_, alias) = aliased(code, id);
            let mut renamed = |module: &str, item: Option<Id>, _: &str| add(module, item, alias);
            path.into_iter().for_each(|path| rust(code, path, prefix, &mut renamed));
        }
        _ => {}
    }
}
