//! Scans a piece of code that is in no file.
