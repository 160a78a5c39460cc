//! A file that grows by whole frames. Each is its length, the CRC-32 of that and the CRC-32 of its contents, as
//! little-endian `u32`s, and then the contents.

use std::io::{self, BufRead, Read};

const HEAD_BYTES: u64 = 12;

pub fn frame(contents: &[u8]) -> io::Result<Vec<u8>> {
    let length = u32::try_from(contents.len()).map_err(|_| io::Error::other("one result takes over 4 GiB"))?;
    let length = length.to_le_bytes();
    let sums = [crc32fast::hash(&length), crc32fast::hash(contents)].map(u32::to_le_bytes);
    Ok([&length, sums.as_flattened(), contents].concat())
}

/// What a file has next.
pub enum Next {
    Whole(Vec<u8>),
    /// Nothing, or a frame that a kill, a full disk or a power cut left unfinished.
    End,
    /// A frame that is wrong, with more after it.
    Damaged,
}

pub fn next(reader: &mut impl BufRead) -> io::Result<Next> {
    let head = read_up_to(reader, HEAD_BYTES)?;
    let (&[length, length_sum, sum], []) = head.as_chunks::<4>() else { return Ok(Next::End) };
    if crc32fast::hash(&length).to_le_bytes() == length_sum {
        let contents = read_up_to(reader, u32::from_le_bytes(length).into())?;
        if contents.len() == u32::from_le_bytes(length) as usize && crc32fast::hash(&contents).to_le_bytes() == sum {
            return Ok(Next::Whole(contents));
        }
    }
    // A power cut may leave zeros where the last writes were to go.
    let more = reader.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?;
    Ok(if more.is_some() { Next::Damaged } else { Next::End })
}

/// The bytes that a frame with these contents takes.
pub fn size(contents: &[u8]) -> u64 {
    HEAD_BYTES + contents.len() as u64
}

fn read_up_to(reader: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(count).read_to_end(&mut bytes).map(|_| bytes)
}
