//! The variables that a repository's commands get.

use std::ffi::OsString;
use std::sync::OnceLock;

use lazy_regex::regex;

use crate::source::secrets;
use crate::source::words::is_among;

/// Folders, locales and switches.
const PLAIN: &str = "PATH HOME USER LOGNAME SHELL TERM TZ TMPDIR TMP TEMP CI NO_COLOR \
    LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES \
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA \
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS \
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS NIX_SSL_CERT_FILE \
    GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO NPM_CONFIG_CAFILE NO_PROXY \
    CC CXX AR CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR INCLUDE LIB \
    CARGO_HOME CARGO_NET_OFFLINE CARGO_INCREMENTAL CARGO_BUILD_JOBS RUSTUP_HOME RUSTUP_TOOLCHAIN \
    GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOTOOLCHAIN GOPRIVATE GONOPROXY GONOSUMDB CGO_ENABLED \
    NODE_ENV NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR \
    NPM_CONFIG_CACHE NPM_CONFIG_PREFIX YARN_CACHE_FOLDER \
    VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONHOME PYTHONUTF8 PIP_CACHE_DIR \
    UV_CACHE_DIR UV_PYTHON UV_PYTHON_INSTALL_DIR \
    JAVA_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_ROOT \
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";
/// Addresses and flags, which are harmless only without a credential in them.
const CHECKED: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY GOPROXY GOSUMDB NPM_CONFIG_REGISTRY \
    COREPACK_NPM_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_DEFAULT_INDEX \
    RUSTUP_DIST_SERVER CFLAGS CXXFLAGS CPPFLAGS LDFLAGS RUSTFLAGS GOFLAGS NODE_OPTIONS";
/// A shorter value of a passed variable is a switch, and no credential.
const MIN_SECRET_LEN: usize = 8;

/// The names of `--pass-env`. Like the environment, they belong to the whole process.
static PASSED: OnceLock<Vec<String>> = OnceLock::new();

/// Lets commands have these variables too. Returns those of the fixed list that stay withheld.
pub(crate) fn pass(names: &[String]) -> Vec<String> {
    PASSED.get_or_init(|| names.to_vec());
    let withheld = all().filter(|(name, value)| is_among(CHECKED, name) && !is_given(name, value));
    withheld.map(|(name, _)| name).collect()
}

pub(super) fn variables() -> impl Iterator<Item = (String, OsString)> {
    all().filter(|(name, value)| is_given(name, value))
}

/// What a command printed, without colours and credentials. A passed value counts as one whatever
/// its form, unless it is a path or a plain word under a harmless name.
pub(super) fn mask(printed: &str) -> String {
    let printed = regex!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(printed, "");
    let mut hidden = secrets::spans(&printed);
    for value in passed_secrets() {
        // Tools print a key line by line, and the password of an address by itself.
        let inner = secrets::spans(&value).into_iter().map(|span| &value[span]);
        for part in value.lines().chain(inner).map(str::trim).filter(|part| part.len() >= 4) {
            hidden.extend(printed.match_indices(part).map(|(at, _)| at..at + part.len()));
        }
    }
    secrets::starred(&printed, hidden).into_owned()
}

/// Whether `new` holds a passed credential that `old` lacks.
pub(crate) fn gains_secret(old: &[u8], new: &[u8]) -> bool {
    passed_secrets().filter(|value| value.len() >= MIN_SECRET_LEN).any(|value| {
        let holds = |bytes| memchr::memmem::find(bytes, value.as_bytes()).is_some();
        holds(new) && !holds(old)
    })
}

fn passed_secrets() -> impl Iterator<Item = String> {
    all().filter(|(name, _)| is_passed(name)).filter_map(|(name, value)| {
        let value = value.into_string().ok()?;
        let is_harmless = std::path::Path::new(&value).is_absolute()
            && std::path::Path::new(&value).exists()
            || value.len() < MIN_SECRET_LEN
            || value.bytes().all(|byte| byte.is_ascii_lowercase());
        (secrets::is_secret_name(&name) || !is_harmless).then_some(value)
    })
}

fn all() -> impl Iterator<Item = (String, OsString)> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
}

fn is_passed(name: &str) -> bool {
    let is_same =
        |passed: &String| passed == name || cfg!(windows) && passed.eq_ignore_ascii_case(name);
    PASSED.get().is_some_and(|names| names.iter().any(is_same))
}

/// The lists hold in any letter case: Windows ignores it, and proxies and npm are set in either.
fn is_given(name: &str, value: &OsString) -> bool {
    is_passed(name)
        || is_among(PLAIN, name)
        || is_among(CHECKED, name) && !holds_credential(&value.to_string_lossy())
}

fn holds_credential(value: &str) -> bool {
    // A user, with or without a scheme before it. A path such as /opt/openssl@3 has none.
    let has_user = regex!(r"(?-u)(?:://|^|[ ,|=])[!-.0-?A-~]+@").is_match(value);
    let is_copy = |(name, other): (String, OsString)| {
        let other = other.to_string_lossy();
        secrets::is_secret_name(&name)
            && other.len() >= MIN_SECRET_LEN
            && !other.starts_with('/')
            && value.contains(&*other)
    };
    has_user || secrets::holds(value) || all().any(is_copy)
}
