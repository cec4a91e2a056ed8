//! VTune's JIT profiling interface. It loads the collector that `INTEL_JIT_PROFILER64` names.

use std::ffi::CString;

use ittapi_sys as itt;

pub(super) fn announce(name: &str, code: &'static [u8]) {
    let Ok(name) = CString::new(name) else { return };
    // SAFETY: the interface is not thread-safe, but calls come one at a time. The collector copies
    // what the record points to, and a field that is zero is absent.
    unsafe {
        if itt::iJIT_IsProfilingActive() != itt::_iJIT_IsProfilingActiveFlags_iJIT_SAMPLING_ON {
            return;
        }
        let mut method = itt::iJIT_Method_Load {
            method_id: itt::iJIT_GetNewMethodID(),
            method_name: name.as_ptr().cast_mut(),
            method_load_address: code.as_ptr().cast_mut().cast(),
            method_size: code.len() as u32,
            ..std::mem::zeroed()
        };
        let loaded = itt::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED;
        itt::iJIT_NotifyEvent(loaded, (&raw mut method).cast());
    }
}
