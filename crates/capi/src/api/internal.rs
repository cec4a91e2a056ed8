//! What only the tap and the Python package call. No header has it.

use vitrum_service::log::tap::{self, Hooks};

/// The tap passes calls only to a library that has this name, which changes with the hooks' layout.
#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_attach_2(hooks: &'static Hooks) {
    _ = std::panic::catch_unwind(|| tap::attach(hooks));
}

#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_unset_num_threads() {
    vitrum_service::unset_num_threads();
}
