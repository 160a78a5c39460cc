//! Loads a vendor's library at run time, so that one binary starts with or without it.

#![allow(unsafe_code)]

use libloading::Library;
use std::sync::OnceLock;

/// A shared library that may not be installed.
pub struct VendorLibrary {
    file: &'static str,
    library: OnceLock<Result<Library, String>>,
}

impl VendorLibrary {
    /// Names the library, and loads nothing yet.
    ///
    /// # Safety
    ///
    /// Loading a library of that name must be sound, initialisers and all.
    pub const unsafe fn new(file: &'static str) -> VendorLibrary {
        VendorLibrary { file, library: OnceLock::new() }
    }

    fn library(&self) -> Result<&Library, &str> {
        // SAFETY: the caller of `new` vouched for it.
        let load = || unsafe { Library::new(self.file) }.map_err(|error| error.to_string());
        self.library.get_or_init(load).as_ref().map_err(String::as_str)
    }

    /// Loads it, or says why the system could not.
    pub fn load(&self) -> Result<(), &str> {
        self.library().map(drop)
    }

    /// One of its functions, if it is installed and has that one.
    ///
    /// # Safety
    ///
    /// `F` must be the function's pointer type.
    pub unsafe fn function<F: Copy>(&'static self, name: &str) -> Option<F> {
        // SAFETY: the caller vouches for `F`, and a static's library is never unloaded.
        unsafe { self.library().ok()?.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol)
    }
}

/// Defines C functions that call those of the same names in a [`VendorLibrary`], or give `$missing` if they cannot.
///
/// With `[seen by function]`, each status code passes through that on its way back.
#[macro_export]
macro_rules! forward {
    ($driver:ident, $missing:expr, [seen by $seen:path] $($name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        $crate::forward!($driver, $missing, [seen by $seen] $name($($argument: $ty),*) -> i32);
    )*};
    ($driver:ident, $missing:expr, $($name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        $crate::forward!($driver, $missing, $name($($argument: $ty),*) -> i32);
    )*};
    ($driver:ident, $missing:expr, $([seen by $seen:path])? $name:ident($($argument:ident: $ty:ty),*) -> $result:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $ty),*) -> $result {
            type Function = unsafe extern "C" fn($($ty),*) -> $result;
            static FUNCTION: std::sync::OnceLock<Option<Function>> = std::sync::OnceLock::new();
            // SAFETY: the signature is the vendor's, and the caller keeps the vendor's contract.
            $($seen)?(unsafe { FUNCTION.get_or_init(|| $driver.function(stringify!($name))).map_or($missing, |function| function($($argument),*)) })
        }
    };
}

/// Defines C functions that a binding names only in code that FASI never calls.
///
/// Other linkers drop such code first. Those of Windows want every symbol in it defined.
#[macro_export]
macro_rules! never_called {
    ($($name:ident)*) => {$(
        #[cfg(windows)]
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            panic!("to call `{}`, link the driver with FASI's feature `cuda-linked` or `opencl-linked`", stringify!($name));
        }
    )*};
}
