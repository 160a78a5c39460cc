//! What group code and the applications' kernels must pass on CUDA and OpenCL.

use fasi::Cpu;
use fasi_device::Accelerator;
use fasi_routing::checks as routing;
use fasi_tsp::checks as tsp;

checks! {
    for Accelerator, with_application_checks,
    shuffles_barriers_and_atomics_work: Single, |device| device.check_group_profile().unwrap();
    every_shape_gives_the_cpus_bits: Single, crate::shapes::every_shape_gives_the_cpus_bits;
    the_first_failure_of_a_shared_loop_is_reported: Single, crate::shapes::the_first_failure_of_a_shared_loop_is_reported;
    each_local_solver_gives_the_cpus_bits: Double, crate::descents::each_solver_gives_the_cpus_bits;
    a_batch_of_descents_gives_the_cpus_bits: Double, crate::descents::a_batch_gives_the_cpus_bits;
    fits_give_the_cpus_bits: Double, crate::fits::fits_give_the_cpus_bits;
    tsp_tours_and_deposits_are_right: Single, |device| tsp::tours_and_deposits_are_right(device, 70);
    tsp_columns_may_be_longer_than_a_word: Single, tsp::a_long_tour_is_right;
    tsp_ss_roulette_passes_a_chi_square_test: Single, |device| tsp::roulette_is_exact(device, 100, 20_000);
    tsp_ants_learn_and_repeat: Single, tsp::ants_learn_and_repeat;
    nn_training_agrees_with_the_cpu: Single, fasi_neuro::checks::every_variant_agrees_with_the_cpu;
    routing_finds_shortest_paths: Single, |device| routing::routes_are_shortest(device, 200);
    routing_takes_a_network_too_large_for_a_group: Single, routing::a_large_network_is_routed;
    routing_by_the_papers_networks_matches_the_cpu: Single,
        |device| routing::the_papers_networks_agree(device, &Cpu::default(), 56);
}
