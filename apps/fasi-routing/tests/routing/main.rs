//! The library, as a user calls it.

mod files;
mod routes;
