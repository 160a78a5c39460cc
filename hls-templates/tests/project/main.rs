//! Runs the files of a project, for every host and job, against the stand-ins in `tests/mocks`.

mod block_design;
mod c_driver;
mod fixture;
mod hls_scripts;
mod jtag;
mod kernel;
mod makefile;
mod pynq;
mod text;
