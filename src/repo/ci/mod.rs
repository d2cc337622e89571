//! The steps that CI runs.
