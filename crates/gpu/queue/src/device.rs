//! The list of devices.

use std::fmt;
use std::sync::{Mutex, OnceLock};

use vitrum_service::log;
use vitrum_service::process::{self, Lazy};

use crate::backend::{Driver, Found, Lane, Open, cuda, host, opencl};
use crate::failure::logged;
use crate::{Description, Error, Platform, Result, Status, lock};

/// The CPU or a GPU. Its driver is opened when it is first used, and stays open.
pub struct Device {
    description: Description,
    open: Open,
    opening: Mutex<()>,
    opened: OnceLock<Opened>,
    /// The process that loaded the drivers.
    pid: u32,
}

struct Opened {
    driver: &'static dyn Driver,
    /// Does this device's half of a copy that another device's queue was asked for.
    transfers: Lane,
}

struct Survey {
    devices: Vec<Device>,
    absent: Vec<(Platform, String)>,
}

static SURVEY: Lazy<Survey> = Lazy::new(|| {
    let (mut found, mut absent) = (vec![host::find()], Vec::new());
    for (platform, result) in [(Platform::Cuda, cuda::find()), (Platform::OpenCl, opencl::find())] {
        match result {
            Ok(some) if !some.is_empty() => found.extend(some),
            Ok(_) => absent.push((platform, "the driver reports no device".to_owned())),
            Err(error) => absent.push((platform, error.message().to_owned())),
        }
    }
    let device = |(client_id, Found { mut description, open })| {
        description.client_id = client_id;
        let (opening, opened) = (Mutex::new(()), OnceLock::new());
        Device { description, open, opening, opened, pid: process::id() }
    };
    let devices: Vec<_> = found.into_iter().enumerate().map(device).collect();
    log::set_gpus(devices[1..].iter().map(|it| it.description.clone()).collect());
    Survey { devices, absent }
});

/// The CPU, then each CUDA device, then each OpenCL device. The first call loads the drivers.
pub fn devices() -> &'static [Device] {
    &SURVEY.devices
}

/// Why `platform` has no device, or `None` if it has one.
pub fn why_absent(platform: Platform) -> Option<&'static str> {
    SURVEY.absent.iter().find(|(it, _)| *it == platform).map(|(_, reason)| &**reason)
}

/// The device called `name`, such as `cpu`, `cuda:0` or `opencl:1`.
///
/// # Errors
/// `InvalidArguments` if there is none. The message lists the devices, and says why the named
/// platform has none if that is so.
pub fn device(name: &str) -> Result<&'static Device> {
    logged("device", || {
        devices().iter().find(|it| it.name() == name).ok_or_else(|| {
            let names = devices().iter().map(Device::name).collect::<Vec<_>>().join(", ");
            let absent = SURVEY.absent.iter().find(|(it, _)| name.starts_with(it.name()));
            let why = absent.map_or(String::new(), |(it, why)| format!("; {}: {why}", it.name()));
            Error::invalid_arguments(format!("device is {name:?}, but must be one of {names}{why}"))
        })
    })
}

impl Device {
    /// Its ids, strings and attributes.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Its name in logs: `cpu`, `cuda:0`, `opencl:1`.
    pub fn name(&self) -> &str {
        &self.description.name
    }

    /// False in a forked child. No driver survives `fork`, and a call to one may never return.
    pub(crate) fn is_reachable(&self) -> bool {
        self.pid == process::id() || self.description.platform == Platform::Cpu
    }

    pub(crate) fn check_reachable(&self) -> Result<()> {
        if self.is_reachable() {
            return Ok(());
        }
        let message =
            format!("{self} cannot be used in a process forked after its driver was loaded");
        Err(Error::new(Status::RuntimeError, message))
    }

    fn opened(&self) -> Result<&Opened> {
        self.check_reachable()?;
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        // A failure, such as a full device, may pass, so it is not remembered.
        let _alone = lock(&self.opening);
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let driver = (self.open)()?;
        let transfers = driver.stream()?.into();
        Ok(self.opened.get_or_init(|| Opened { driver, transfers }))
    }

    pub(crate) fn driver(&self) -> Result<&'static dyn Driver> {
        Ok(self.opened()?.driver)
    }

    pub(crate) fn transfers(&self) -> Result<&Lane> {
        Ok(&self.opened()?.transfers)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Device {}

/// Prints the name.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.description.user_string())
    }
}
