//! The library, as a user calls it.

mod costs;
mod directions;
mod edge_lists;
mod files;
mod reading;
mod routes;
