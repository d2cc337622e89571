//! `goldsweep lsp`, through a small client and through Neovim.
#![cfg(unix)]

mod actions;
pub(crate) mod client;
mod findings;
mod neovim;
mod policy;
mod protocol;
