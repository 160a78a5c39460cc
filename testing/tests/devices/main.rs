//! Runs the device platforms with no GPU: CUDA on the stand-in driver, and OpenCL on PoCL and Oclgrind.
//!
//! `scripts/test` installs what the ignored tests need, and runs them.

mod altered;
mod assembler;
mod child;
mod counters;
mod cuda;
mod cuda_suite;
mod descents;
mod instructions;
mod nsfnet;
mod oclgrind;
mod opencl;
mod outputs;
mod shapes;
mod traffic;
