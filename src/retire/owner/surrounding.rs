//! `[[context]]` of an owner file: code in which an example is tried.

use super::pattern::Pattern;
use crate::parse::fields::Field;

pub(super) struct Surrounding {
    pub(super) name: String,
    /// With `{code}` for statements, or `{expression}` for the match alone.
    pub(super) text: String,
    /// If given, it is tried once for each match in the scope's code, which stands for `{seen}`.
    pub(super) seen: Pattern,
}

impl Surrounding {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let table = field.table(&["name", "text", "seen"])?;
        let (seen, name) =
            (Pattern::read(table, "seen"), table.require("name").and_then(Field::text));
        let text = table.require("text")?;
        match text.text()? {
            form if form.contains("{code}") || form.contains("{expression}") => {
                Some(Self { name: name?.to_owned(), text: form.to_owned(), seen })
            }
            _ => text.error("this context has no place for the example", "Put `{code}` in it."),
        }
    }
}
