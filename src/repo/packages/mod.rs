//! Packages, as their manifests describe them.
