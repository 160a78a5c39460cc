//! Checks an xclbin before XRT sees it: XRT trusts the header, and reads past the end of a file that is cut short.

use std::ffi::CString;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::XrtError;

pub(super) const MAGIC: &[u8] = b"xclbin2\0";
/// The size of `struct axlf` in XRT's `xclbin.h`, and the place of its `m_header.m_length`.
const HEADER_BYTES: u64 = 496;
const LENGTH_OFFSET: usize = 304;
/// What follows the magic in a file for the stand-in library, which has no header.
const SHARED_LIBRARY_MAGIC: &[u8] = b"\x7fELF";

/// Gives the path as XRT takes it, if the file is a whole xclbin.
pub(super) fn checked_path(path: &Path) -> Result<CString, XrtError> {
    let unreadable = |cause| XrtError::Unreadable { path: path.into(), cause };
    let file = File::open(path).map_err(unreadable)?;
    let bytes = file.metadata().map_err(unreadable)?.len();
    let mut header = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut header).map_err(unreadable)?;
    let after_magic = header.strip_prefix(MAGIC).ok_or_else(|| XrtError::NotXclbin { path: path.into() })?;
    let declared = header.get(LENGTH_OFFSET..).and_then(<[u8]>::first_chunk).copied().map_or(0, u64::from_le_bytes);
    let needed = declared.max(HEADER_BYTES);
    if bytes < needed && !after_magic.starts_with(SHARED_LIBRARY_MAGIC) {
        return Err(XrtError::Truncated { path: path.into(), bytes, needed });
    }
    // XRT looks for a relative path in folders of its own too, and refuses one that holds `..`.
    let absolute = std::path::absolute(path).map_err(unreadable)?;
    CString::new(absolute.into_os_string().into_encoded_bytes()).map_err(|nul| unreadable(nul.into()))
}
