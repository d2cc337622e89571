//! The only code that knows English.
