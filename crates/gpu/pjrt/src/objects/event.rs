//! `PJRT_Event`. Every transfer waits for its work, so an event is ready from birth.

use std::ffi::c_void;

use vitrum_service::{Error, Result};

use crate::boundary::failure::Failure;
use crate::boundary::{Handle, hand_over};

pub struct Event(Result<()>);

impl Event {
    pub fn ready(outcome: Result<()>) -> *mut Self {
        hand_over(Self(outcome))
    }
}

pub fn outcome(event: &mut Handle<Event>) -> Result<()> {
    event.get("event")?.0.clone()
}

#[repr(C)]
pub struct OnReady {
    event: Handle<Event>,
    callback: Option<unsafe extern "C" fn(*mut Failure, *mut c_void)>,
    user_arg: *mut c_void,
}

pub fn on_ready(args: &mut OnReady) -> Result<()> {
    let callback = args.callback.ok_or_else(|| Error::invalid_arguments("callback is null"))?;
    let failure = match &args.event.get("event")?.0 {
        Ok(()) => std::ptr::null_mut(),
        Err(error) => Failure::new("PJRT_Event_OnReady", error),
    };
    // SAFETY: the caller gave this function for this argument. It may destroy the event, which is
    // not touched again.
    unsafe { callback(failure, args.user_arg) };
    Ok(())
}
