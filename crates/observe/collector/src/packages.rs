//! Names a function of an installed Python package as its users write it.

/// `file` is the function's, and `name` its qualified name there.
pub fn public_name(file: &str, name: &str) -> String {
    if let Some(class) = name.strip_suffix(".__init__") {
        return class.to_owned();
    }
    let Some((_, path)) = file.rsplit_once("-packages/").filter(|_| !name.contains('.')) else {
        return name.to_owned();
    };
    // Packages define their functions in private modules, and export them from the one above.
    let modules = path.trim_end_matches(".py").split('/');
    let modules: Vec<_> = modules.take_while(|it| !it.starts_with('_')).collect();
    let modules = match modules[..] {
        ["numpy", part @ ("linalg" | "fft" | "random" | "polynomial" | "ma"), ..] => {
            &["np", part][..]
        }
        ["numpy", ..] => &["np"],
        ["scipy", "linalg" | "fft" | "signal", ..] => &modules[..2],
        _ => &modules,
    };
    [modules, &[name]].concat().join(".")
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_those_of_the_packages_manuals() {
        for (file, name, public) in [
            ("numpy/linalg/_linalg.py", "svd", "np.linalg.svd"),
            ("numpy/linalg/linalg.py", "svd", "np.linalg.svd"),
            ("numpy/lib/_function_base_impl.py", "cov", "np.cov"),
            ("scipy/sparse/linalg/_isolve/iterative.py", "cg", "scipy.sparse.linalg.cg"),
            ("sklearn/decomposition/_pca.py", "PCA.fit", "PCA.fit"),
            ("scipy/stats/_kde.py", "gaussian_kde.__init__", "gaussian_kde"),
            ("torch/nn/functional.py", "linear", "torch.nn.functional.linear"),
        ] {
            assert_eq!(super::public_name(&format!("/env/site-packages/{file}"), name), public);
        }
    }
}
