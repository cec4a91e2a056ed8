//! Compiles CUDA C++. This needs no GPU.

use std::ffi::{CStr, CString, c_char};
use std::ptr::null;

use super::api::nvrtc::{self as rtc, nvrtcProgram, nvrtcResult};
use super::api::{Checked, Owned, get};
use super::search;
use crate::{Error, Result, Source, dump};

pub(crate) struct Compiled {
    /// A cubin, or PTX with its NUL.
    pub image: Vec<u8>,
    pub symbol: CString,
}

/// # Safety
/// The program must be live.
unsafe fn output(
    program: nvrtcProgram,
    call: &str,
    measure: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
    fetch: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
) -> Result<Vec<u8>> {
    // SAFETY: passed on, and the vector has the size that the program asked for.
    unsafe {
        let mut bytes = vec![0u8; get(call, |size| measure(program, size))?];
        if !bytes.is_empty() {
            fetch(program, bytes.as_mut_ptr().cast()).check(call)?;
        }
        Ok(bytes)
    }
}

/// The device's own architecture or, if NVRTC is older than the device, PTX for the driver to finish.
pub(super) fn architecture(capability: i32) -> Result<String> {
    rtc::load()?;
    // SAFETY: the vector has the length that NVRTC gave.
    let known = unsafe {
        let count = get("nvrtcGetNumSupportedArchs", |it| rtc::nvrtcGetNumSupportedArchs(it))?;
        let mut known = vec![0; count as usize];
        rtc::nvrtcGetSupportedArchs(known.as_mut_ptr()).check("nvrtcGetSupportedArchs")?;
        known
    };
    Ok(match known.into_iter().filter(|&it| it <= capability).max() {
        Some(older) if older < capability => format!("compute_{older}"),
        _ => format!("sm_{capability}"),
    })
}

pub(crate) fn compile(source: &Source, architecture: &str) -> Result<Compiled> {
    rtc::load()?;
    let c_string = |text: &str| {
        CString::new(text).map_err(|_| Error::invalid_arguments("a string holds a NUL"))
    };
    let chooses = |it: &String| it.starts_with("-arch") || it.starts_with("--gpu-architecture");
    let mut options = source.options.clone();
    if !options.iter().any(chooses) {
        options.push(format!("-arch={architecture}"));
    }
    // Headers such as CUTLASS's have functions with no execution space, which NVRTC would refuse.
    if !options
        .iter()
        .any(|it| it == "-default-device" || it == "--device-as-default-execution-space")
    {
        options.push("-default-device".into());
    }
    options.push(format!("-D{}", dump::TO_BUFFER));
    options.extend(search::include_folders().iter().map(|it| format!("-I{}", it.display())));
    let options = options.iter().map(|it| c_string(it)).collect::<Result<Vec<_>>>()?;
    let options: Vec<_> = options.iter().map(|it| it.as_ptr()).collect();
    let (name, text) = (c_string(&source.name)?, c_string(&source.text)?);

    // SAFETY: the strings outlive the calls, and the lowered name is copied while the program lives.
    unsafe {
        let unit = get("nvrtcCreateProgram", |it| {
            rtc::nvrtcCreateProgram(it, text.as_ptr(), c"kernel.cu".as_ptr(), 0, null(), null())
        })?;
        let _owned = Owned::new(unit, |mut it| rtc::nvrtcDestroyProgram(&mut it));
        rtc::nvrtcAddNameExpression(unit, name.as_ptr()).check("nvrtcAddNameExpression")?;
        let compiled = rtc::nvrtcCompileProgram(unit, options.len() as i32, options.as_ptr());
        if let Err(error) = compiled.check("NVRTC") {
            let log = output(
                unit,
                "nvrtcGetProgramLog",
                rtc::nvrtcGetProgramLogSize,
                rtc::nvrtcGetProgramLog,
            )?;
            let log = String::from_utf8_lossy(&log);
            let (name, log) = (&source.name, log.trim_end_matches(['\0', '\n']));
            let message = format!("{name} does not compile ({}):\n{log}", error.message());
            return Err(Error::new(error.status(), message));
        }
        let symbol =
            get("nvrtcGetLoweredName", |it| rtc::nvrtcGetLoweredName(unit, name.as_ptr(), it))?;
        let mut image = output(unit, "nvrtcGetCUBIN", rtc::nvrtcGetCUBINSize, rtc::nvrtcGetCUBIN)?;
        if image.is_empty() {
            image = output(unit, "nvrtcGetPTX", rtc::nvrtcGetPTXSize, rtc::nvrtcGetPTX)?;
        }
        Ok(Compiled { image, symbol: CStr::from_ptr(symbol).to_owned() })
    }
}
