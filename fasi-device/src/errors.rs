//! The errors that every device platform gives.

use fasi_core::{Error, ErrorKind};

/// The error for something that a device or its driver could not do.
pub fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Platform, message)
}

/// Picks one of a platform's devices, or says how many there are.
pub fn nth_device<D>(platform: &str, devices: Vec<D>, index: usize) -> Result<D, Error> {
    let known = match devices.len() {
        1 => "the only one is 0".to_owned(),
        count => format!("there are {count}, numbered from 0"),
    };
    devices.into_iter().nth(index).ok_or_else(|| failure(format!("there is no {platform} device {index}: {known}")))
}
