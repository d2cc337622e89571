//! How a documentation site, or a forge, serves the files of the repository.

use super::reader::Reader;
use crate::guidance::claims::Link;
use crate::parse::markdown;
use crate::source::{path, words};
use crate::tree::{Entry, limits};

/// What a site adds to a route to find its page.
const PAGE_ENDINGS: &[&str] =
    &[".md", ".mdx", ".rst", ".ipynb", "/index.md", "/index.mdx", "/_index.md", "/README.md"];
/// The files in which sites list redirects, by their names up to the first dot.
const SETTINGS: &str = "docs mint vercel netlify mkdocs docusaurus next astro redirects _redirects";
/// Keys of front matter by which a page keeps a route that its file has left.
const ROUTE_KEYS: &str = "slug permalink aliases redirect_from url";
const ROOT_FILES: &str = "package.json Cargo.toml pyproject.toml go.mod";

/// Whether a link names a page, and no file.
pub(super) fn is_route(written: &str) -> bool {
    path::extension(written).is_none_or(|ending| ending == "html")
}

/// `target`, and each file that a site may serve for it.
pub(super) fn files_of(target: &str) -> impl Iterator<Item = String> {
    let stem = [".html", ".md"].iter().find_map(|ending| target.strip_suffix(ending));
    let pages =
        PAGE_ENDINGS.iter().map(move |ending| format!("{}{ending}", stem.unwrap_or(target)));
    // `a.md` is no link to `a/README.md`.
    let pages = pages.filter(move |page| is_route(target) || !page.ends_with("README.md"));
    [target.to_owned()].into_iter().chain(pages)
}

pub(super) fn page<'a>(reader: &Reader<'a>, target: &str) -> Option<&'a Entry> {
    files_of(target).find_map(|file| reader.repo().tree.get(&file))
}

/// The route of `file`, spelt as `old` is.
pub(super) fn route_like<'a>(old: &str, file: &'a str) -> Option<&'a str> {
    let route = PAGE_ENDINGS.iter().rev().find_map(|ending| file.strip_suffix(ending));
    route.filter(|_| path::extension(old).is_none())
}

/// Whether a route may outlive its file: by a redirect, by its page's own choice, or as a
/// page or an asset that lies in another of the site's folders.
pub(super) fn may_still_serve(reader: &Reader<'_>, route: &str, moved_to: Option<&str>) -> bool {
    let tree = reader.repo().tree;
    let route = route.trim_start_matches("../").trim_start_matches("./").trim_matches('/');
    let text_of = |file: &str| tree.text_of(file, limits::CONTEXT);
    let keeps_route = |file: &str| {
        let source = text_of(file);
        let front = markdown::front_matter(source.text()).map(|it| source.slice(it.content));
        let mut keys = front.unwrap_or_default().lines().filter_map(|line| line.split(':').next());
        keys.any(|key| words::is_among(ROUTE_KEYS, key))
    };
    let is_redirect = |line: &str| {
        let (key, rest) = line.split_once(route).unwrap_or_default();
        let is_whole =
            !rest.trim_start_matches(".md").starts_with(|c: char| c.is_alphanumeric() || c == '-');
        line.contains(route) && is_whole && !key.contains("destination")
    };
    let is_wildcard = |line: &str| {
        path::ancestors(route).any(|folder| {
            !folder.is_empty()
                && [":", "*"].iter().any(|mark| line.contains(&format!("/{folder}/{mark}")))
        })
    };
    let settings = SETTINGS.split(' ').flat_map(|name| reader.names.like(name));
    let mut settings = settings.filter(|file| !markdown::is_markdown(file));
    let is_static = |real: &str| {
        real.strip_suffix(route)
            .is_some_and(|it| it.ends_with("public/") || it.ends_with("static/"))
    };
    moved_to.is_some_and(keeps_route)
        || reader.namesakes(route).any(is_static)
        || settings
            .any(|file| text_of(file).text().lines().any(|it| is_redirect(it) || is_wildcard(it)))
}

/// Whether the address is one of this repository: its manifest says so, or the path is too long
/// to be another's by chance.
pub(super) fn is_own(reader: &Reader<'_>, repository: &str, link: &Link) -> bool {
    let (tree, repository) = (reader.repo().tree, repository.to_lowercase());
    let texts = ROOT_FILES.split(' ').map(|file| tree.text_of(file, limits::SETTINGS));
    let texts: Vec<_> = texts.map(|source| source.text().to_lowercase()).collect();
    let name = format!("\"{}\"", path::file_name(&repository));
    texts.iter().any(|text| {
        words::has_word(text, &repository) && !text.contains(&format!("{repository} v"))
            || text.lines().any(|line| line.contains("name") && line.contains(&name))
    }) || link.path.matches('/').count() >= 2
}
