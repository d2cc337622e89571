//! Guidance that its tool will never load.

mod imports;
mod places;
mod settings;

use self::imports::Imports;
use super::check;
use crate::matcher::Matcher;
use crate::parse::fields::Field;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| {
        let layer = tree_context.ai_layer();
        let imports = Imports::of(layer);
        check::each_document(tree_context, |document| {
            let mut hits = places::check(tree_context, document);
            hits.extend(imports.check(document));
            hits.extend(settings::check(layer, document));
            hits
        })
    })
}
