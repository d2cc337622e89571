//! A file's role comes from what the repository says of it.
