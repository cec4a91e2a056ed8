//! Cargo unites the features that the packages of a build ask for. This package is in every build of
//! the workspace and in no install, so the feature that it asks of `vitrum-cli` tells the two apart.
