//! Empty. Only a package with a library can be depended on, as `vitrum-checkout` depends on this.
