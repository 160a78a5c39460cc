//! Reads tables as people save them, and says so when a file could mean two things.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.
//!
//! The encoding, separator, decimal mark and header are found from the content, never from the
//! file's name. `docs/data-files.md` lists what is read and what is refused.
//!
//! ```
//! use fasi_table::Table;
//!
//! let table = Table::parse("run.csv", b"time;level\r\n0;1,5\r\n1;NA\r\n")?;
//! let level = table.numbers(table.column("level")?)?;
//! assert_eq!(level.values[0], 1.5);
//! assert_eq!(level.missing, 1);
//! # Ok::<(), fasi_table::Error>(())
//! ```

mod cell;
mod content;
mod decimal;
mod decode;
mod error;
mod footer;
mod header;
mod layout;
mod limits;
mod options;
mod records;
mod separator;
mod shape;
mod table;
mod words;
mod xml;

pub use content::Content;
pub use decode::{DecodeError, decode_text};
pub use error::{Error, excerpt};
pub use options::{DateOrder, DecimalMark, Header, Separator, TableOptions};
pub use table::{Numbers, Table, read_text};
pub use words::without_zero_fraction;
pub use xml::{XmlExcess, check_xml};
