//! What programmers everywhere mean by some names.

use crate::source::words;

fn has_word_among(list: &str, name: &str) -> bool {
    words::of_name(name).any(|word| words::is_among(list, word))
}

/// Whether a language or its frameworks give this name to one thing, so that all authors use it.
pub(crate) fn is_customary(name: &str) -> bool {
    words::is_among(
        "_ true false nil none null undefined nan self this cls super console document window \
         process module err ctx req res request t props state parseInt parseFloat",
        name,
    )
}

/// Whether a variable of this name holds the same kind of object, whoever declares it.
pub(crate) fn names_its_type(name: &str) -> bool {
    words::is_among(
        "session conn connection cursor client logger cache router response resp reply event \
         context transaction socket stream parser queryset query model page driver browser \
         element node engine pool server store wrapper channel",
        name,
    )
}

/// Whether a language calls a function of this name, wherever it is defined.
pub(crate) fn is_called_by_convention(function: &str) -> bool {
    function.starts_with("__") || words::is_among("main init new drop constructor render", function)
}

/// Whether so many types have a method of this name that only its receiver says what it does.
pub(crate) fn is_common_method(name: &str) -> bool {
    words::is_among(
        "get set add put post write read send run open close push delete update save find query",
        name,
    )
}

pub(crate) fn is_credential(name: &str) -> bool {
    has_word_among("password passwd secret token jwt credential credentials", name)
        || has_word_among("key", name) && has_word_among("api private access", name)
}

/// Whether the numbers that this function or key takes are codes, each with its own meaning.
pub(crate) fn takes_a_code(name: &str) -> bool {
    has_word_among("status code header exit abort kill signal chmod umask mode version", name)
}

/// Whether the numbers that it takes are spans of time, of which none is special.
pub(crate) fn takes_a_duration(name: &str) -> bool {
    has_word_among("sleep wait delay timeout interval", name)
}

/// Whether a platform gives the environment variable a meaning of its own.
pub(crate) fn is_platform_variable(name: &str) -> bool {
    let first = name.split('_').next().unwrap_or_default();
    words::is_among("node npm python rust cargo java ld http https github home path", first)
}

/// Whether programmers everywhere write this message, so that a rule may well look for it.
pub(crate) fn is_stock_message(text: &str) -> bool {
    has_word_among("implement implemented unimplemented todo fixme unreachable", text)
}

/// Whether the strings that this function takes are for people to read.
pub(crate) fn takes_a_message(function: &str) -> bool {
    has_word_among(
        "print println printf puts log debug alert panic expect error errorf fatal fatalf \
         exception",
        function,
    )
}

/// Whether a word of a URL or of a setting's name tells nothing about which one it is.
pub(crate) fn is_part_of_any_address(word: &str) -> bool {
    words::is_among("http https www com org net io api url key v1 v2", word)
}

/// Whether a file of this name has duties that its neighbours lack: an entry point, or settings.
pub(crate) fn has_a_role(file_name: &str) -> bool {
    file_name.starts_with('.')
        || has_word_among(
            "init main index lib mod setup conftest manage settings config constants env prod \
             production preload middleware build types sw",
            file_name,
        )
}

/// Whether a folder of this name is a layer of the usual architectures.
pub(crate) fn is_a_layer(folder: &str) -> bool {
    words::is_among(
        "api app cli client components controllers core domain entities handlers lib migrations \
         models pages routes scripts server services shared src test tests ui utils views",
        folder,
    )
}

/// Whether this word of a file's name says that it is a copy or a draft.
pub(crate) fn marks_a_leftover(word: &str) -> bool {
    words::is_among("old new copy backup bak tmp temp scratch debug final fixed v2 v3", word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_about_an_identifier() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 5] = [
            (is_called_by_convention, &["__init__", "main"], &["refund"]),
            (is_credential, &["db_password", "apiKey"], &["sort_key", "tokenizer"]),
            (takes_a_code, &["WriteHeader", "status_code"], &["sleep"]),
            (takes_a_message, &["Println", "ValueError"], &["createHash"]),
            (has_a_role, &["__init__.py", "vite.config.ts", ".zshrc"], &["domain.py"]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|name| assert!(question(name), "{name}"));
            no.iter().for_each(|name| assert!(!question(name), "{name}"));
        }
    }
}
