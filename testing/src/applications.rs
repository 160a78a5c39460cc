//! What the applications' kernels must pass on CUDA and OpenCL.

use crate::conformance::Check;
use fasi_device::Accelerator;
use fasi_routing::checks as routing;
use fasi_tsp::checks as tsp;

macro_rules! checks {
    ($($name:ident: $check:expr,)*) => {
        /// Every check, by name. Each panics if the device fails it.
        pub fn checks() -> Vec<Check<Accelerator>> {
            vec![$((stringify!($name), $check)),*]
        }

        /// Makes a test of each check.
        #[macro_export]
        macro_rules! application_suite {
            ($device:expr, #[$attribute:meta]) => {
                mod applications {
                    use super::*;
                    $(
                        #[test]
                        #[$attribute]
                        fn $name() {
                            $crate::applications::run(stringify!($name), $device.accelerator());
                        }
                    )*
                }
            };
        }
    };
}

checks! {
    tsp_tours_and_deposits_are_right: |device| tsp::tours_and_deposits_are_right(device, 70),
    tsp_columns_may_be_longer_than_a_word: tsp::a_long_tour_is_right,
    tsp_ss_roulette_passes_a_chi_square_test: |device| tsp::roulette_is_exact(device, 100, 20_000),
    tsp_ants_learn_and_repeat: tsp::ants_learn_and_repeat,
    nn_training_agrees_with_the_cpu: fasi_neuro::checks::every_variant_agrees_with_the_cpu,
    routing_finds_shortest_paths: |device| routing::routes_are_shortest(device, 200),
    routing_takes_a_network_too_large_for_a_group: routing::a_large_network_is_routed,
    routing_by_the_papers_networks_matches_the_cpu: |device| routing::the_papers_networks_agree(device, &fasi::Cpu::default(), 56),
}

/// Runs one check.
pub fn run(name: &str, device: &Accelerator) {
    checks().into_iter().find(|(known, _)| *known == name).expect("the suite names it").1(device);
}
