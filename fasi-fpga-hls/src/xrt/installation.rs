//! Finds XRT, and refuses the environments in which it would abort the process.
//!
//! On its first call XRT loads a second library, the shim. If it cannot find that, it throws where nothing can catch.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::XrtError;

const LIBRARY: &str = "libxrt_coreutil.so.2";
const USUAL_ROOTS: [&str; 2] = ["/opt/xilinx/xrt", "/usr"];

/// The variables that XRT reads to find its shim.
#[derive(Debug, Default)]
pub(super) struct Environment {
    pub xilinx_xrt: Option<PathBuf>,
    pub emulation_mode: Option<OsString>,
}

impl Environment {
    pub fn current() -> Result<Environment, XrtError> {
        if !cfg!(target_os = "linux") {
            return Err(XrtError::NotLinux);
        }
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        Ok(Environment {
            xilinx_xrt: variable("XILINX_XRT").map(PathBuf::from),
            emulation_mode: variable("XCL_EMULATION_MODE"),
        })
    }

    pub fn default_root(&self) -> Result<PathBuf, XrtError> {
        self.xilinx_xrt
            .clone()
            .or_else(|| USUAL_ROOTS.iter().map(PathBuf::from).find(|root| find_library(root, LIBRARY).is_some()))
            .ok_or_else(|| XrtError::NoXrt { searched: USUAL_ROOTS.join(" or ") })
    }

    /// The path of XRT's library under `root`, provided that it will find its shim.
    pub fn usable_library(&self, root: &Path) -> Result<PathBuf, XrtError> {
        let library =
            find_library(root, LIBRARY).ok_or_else(|| XrtError::NoXrt { searched: root.display().to_string() })?;
        let image = std::fs::read(&library)
            .map_err(|cause| XrtError::Library { path: library.clone(), cause: cause.to_string() })?;
        // Releases differ in their need of the variable, and none can be asked safely. Their own text tells.
        let mentions = |text: &str| image.windows(text.len()).any(|window| window == text.as_bytes());
        if !mentions("XILINX_XRT") {
            return Ok(library);
        }
        let needs_variable = mentions("XILINX_XRT not set");
        let shim = self.shim()?;
        let has_shim = |folder: &Path| match needs_variable {
            true => folder.join("lib").join(shim).is_file(),
            false => find_library(folder, shim).is_some(),
        };
        let problem = match &self.xilinx_xrt {
            None if needs_variable => "XILINX_XRT is not set".to_string(),
            variable => match variable.as_deref().unwrap_or(root) {
                folder if has_shim(folder) => return Ok(library),
                folder => format!("{} is missing", folder.join("lib").join(shim).display()),
            },
        };
        let remedy = match library.parent() {
            _ if has_shim(root) => format!("set XILINX_XRT={}", root.display()),
            Some(folder) if folder.join(shim).is_file() => format!(
                "set XILINX_XRT to a folder whose lib/ holds its libraries: \
                 `mkdir ~/xrt && ln -s {} ~/xrt/lib && export XILINX_XRT=~/xrt`",
                folder.display()
            ),
            _ => format!("install the whole of XRT, with {shim}, and set XILINX_XRT to its folder"),
        };
        Err(XrtError::Environment { problem, remedy })
    }

    fn shim(&self) -> Result<&'static str, XrtError> {
        match self.emulation_mode.as_ref().map(|mode| mode.to_string_lossy()).as_deref() {
            None => Ok("libxrt_core.so.2"),
            Some("hw_emu") => Ok("libxrt_hwemu.so.2"),
            Some("sw_emu") => Ok("libxrt_swemu.so.2"),
            Some("noop") => Ok("libxrt_noop.so.2"),
            Some(mode) => Err(XrtError::Environment {
                problem: format!("XCL_EMULATION_MODE is `{mode}`"),
                remedy: "unset it to use a card, or set it to hw_emu".into(),
            }),
        }
    }
}

fn find_library(root: &Path, name: &str) -> Option<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    ["lib", "lib64", &multiarch].iter().map(|folder| root.join(folder).join(name)).find(|path| path.is_file())
}
