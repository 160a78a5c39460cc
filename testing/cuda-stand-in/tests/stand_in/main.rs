//! Tests of the stand-in through its C ABI. They are one program, so that they link once and share one driver.

#![allow(unsafe_code)]

mod cards;
mod cooperative;
mod counters;
mod driver;
mod faults;
mod graphs;
mod instructions;
mod loading;
mod nvidia;
mod nvrtc;
mod peers;
mod races;
mod random_races;
mod support;
mod warps;
