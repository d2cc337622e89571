//! What is known of packages, and what is said when a manifest cannot be read.
