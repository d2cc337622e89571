//! The language server: the protocol in, and the verdicts of `session` out.

mod actions;
mod client;
mod diagnostics;
mod document;
mod hover;
mod server;
mod text;
mod wire;

pub(crate) use self::server::serve;
