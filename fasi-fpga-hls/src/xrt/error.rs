//! What can go wrong between the host and a card.

use std::path::PathBuf;

/// Why a card could not be opened, programmed or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum XrtError {
    /// The system is not Linux.
    #[error("a card can be opened only on Linux, because AMD's XRT drives FPGAs on no other system")]
    NotLinux,
    /// XRT's library was not found.
    #[error(
        "XRT was not found: there is no libxrt_coreutil.so.2 under {searched}; install AMD's XRT and set XILINX_XRT \
         to its folder (`source /opt/xilinx/xrt/setup.sh` does)"
    )]
    NoXrt {
        /// The folders that were searched.
        searched: String,
    },
    /// Cards were to be counted, but XRT would show an emulation in their place.
    #[error("XCL_EMULATION_MODE is set, which hides the cards; unset it to list them")]
    Emulated,
    /// XRT is installed, but would abort the process in this environment.
    #[error("XRT cannot start because {problem}; {remedy}")]
    Environment {
        /// What is wrong.
        problem: String,
        /// What to set.
        remedy: String,
    },
    /// XRT's library could not be loaded, or lacks a function.
    #[error("cannot load XRT from {}: {cause}; XRT 2.13 or later is needed", path.display())]
    Library {
        /// The library.
        path: PathBuf,
        /// The loader's message.
        cause: String,
    },
    /// XRT has no card with this index.
    #[error("XRT found no FPGA card {index}; `xbutil examine` or `xrt-smi examine` lists the cards, counted from 0")]
    NoCard {
        /// The index asked for.
        index: usize,
    },
    /// The card still holds a kernel that was loaded earlier.
    #[error("FPGA card {index} is in use: it runs one kernel at a time, so finish with the earlier one first")]
    Occupied {
        /// The card.
        index: usize,
    },
    /// The xclbin is missing or cannot be read.
    #[error("cannot read the xclbin {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The file is something other than an xclbin.
    #[error("{} is not an xclbin; give the file that `v++ --link` wrote, not a .xo or .bit file", path.display())]
    NotXclbin {
        /// The file.
        path: PathBuf,
    },
    /// The xclbin is shorter than its header says.
    #[error("{} is cut short or damaged: it has {bytes} bytes and needs {needed}; copy it again", path.display())]
    Truncated {
        /// The file.
        path: PathBuf,
        /// Its size.
        bytes: u64,
        /// The size that its header calls for.
        needed: u64,
    },
    /// The card could not be programmed.
    #[error(
        "FPGA card {index} refused {} (XRT code {code}); the file is damaged or was linked for another platform, or \
         the card is in use",
        path.display()
    )]
    Rejected {
        /// The xclbin.
        path: PathBuf,
        /// The card.
        index: usize,
        /// What XRT returned.
        code: i32,
    },
    /// The kernel could not be opened.
    #[error("{} has no kernel named fasi_kernel, or another process is using that kernel", path.display())]
    NoKernel {
        /// The xclbin.
        path: PathBuf,
    },
    /// A buffer could not be allocated.
    #[error("cannot allocate {words} 32-bit words of the card's memory for the kernel's {buffer}")]
    Allocation {
        /// `arguments` or `results`.
        buffer: &'static str,
        /// The size asked for.
        words: usize,
    },
    /// A call's slice is longer than the buffer that was allocated for it.
    #[error("the call has {words} words of {buffer}, but the kernel was loaded with room for {capacity}")]
    TooLong {
        /// `arguments` or `results`.
        buffer: &'static str,
        /// The length of the slice.
        words: usize,
        /// The size of the buffer.
        capacity: usize,
    },
    /// One of XRT's functions failed.
    #[error("XRT could not {action} (code {code})")]
    Call {
        /// What was being done.
        action: &'static str,
        /// What XRT returned.
        code: i32,
    },
    /// The kernel started and did not complete.
    #[error("the kernel's run failed: {} (XRT state {state}); `dmesg` may say why", describe_state(*state))]
    Run {
        /// The run's last `ert_cmd_state`.
        state: u32,
    },
}

fn describe_state(state: u32) -> &'static str {
    match state {
        5 => "the card reported an error",
        6 => "it was aborted",
        8 => "it timed out",
        9 => "the card did not respond",
        _ => "it did not complete",
    }
}
