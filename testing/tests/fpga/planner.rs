//! What is predicted to fit, and what is refused.

use crate::simulated::paper_functions;
use fasi::builtins::sphere;
use fasi::prelude::*;
use fasi::{Part, Prediction, Resources, Search};

fn paper_sphere() -> Search<'static, f32> {
    // The test bench is replayed, so a short search saves time.
    fasi::minimize(sphere::objective(), Bounds::uniform(4, -100.0..=100.0)).population(48_000).evaluations(1)
}

fn predict(fpga: Fpga, search: Search<'_, f32>) -> Result<Prediction, String> {
    fpga.project(search).map(|project| project.prediction().clone()).map_err(|error| error.to_string())
}

#[test]
fn the_papers_design_point_fits_at_one_group_a_clock() {
    let fpga = Fpga::simulated(Board::Kcu105).lanes(12).clock_mhz(400.0);
    let prediction = predict(fpga.clone(), paper_sphere()).unwrap();
    assert_eq!((prediction.folded, prediction.groups, prediction.ii), (false, 4000, 1));
    assert!((1200..1300).contains(&prediction.used.dsp), "{prediction}");
    assert!(
        prediction.operators.iter().all(|operator| !operator.name.ends_with("bit multiply")),
        "the generator multiplies"
    );
    assert!(predict(fpga.log_table(false), paper_sphere()).unwrap_err().contains("DSP"));
}

#[test]
fn every_function_of_the_paper_gets_four_lanes() {
    for builtin in paper_functions() {
        let search =
            fasi::minimize(builtin.objective(), Bounds::uniform(4, builtin.range())).population(24_000).evaluations(1);
        let prediction = predict(Fpga::simulated(Board::Kcu105), search).unwrap();
        assert!(prediction.lanes >= 4 && prediction.ii == 1, "{}: {prediction}", builtin.name());
    }
}

#[test]
fn what_does_not_fit_is_refused_by_its_resource() {
    let roomy = [1_000_000, 1_000_000, 9000, 9000];
    for (scarce, name) in ["LUT", "FF", "DSP", "BRAM"].into_iter().enumerate() {
        let [lut, ff, dsp, bram] = std::array::from_fn(|resource| if resource == scarce { 3 } else { roomy[resource] });
        let board = Board::Custom(Part::new("xc7tiny", Resources::new(lut, ff, dsp, bram)).unwrap());
        let error = predict(Fpga::simulated(board), paper_sphere()).unwrap_err();
        assert!(error.contains(&format!("{name}, of 3")), "{error}");
    }
    assert!(predict(Fpga::simulated(Board::Kcu105).lanes(40), paper_sphere()).unwrap_err().contains("would fit"));
    assert!(Part::new("xc7; exit", Resources::default()).is_err());
}

#[test]
fn a_pattern_that_cannot_be_pipelined_is_refused_by_name() {
    let refusal = |search| predict(Fpga::simulated(Board::Kcu105), search).unwrap_err();
    assert!(refusal(paper_sphere().algorithm(Pso::default().topology(Topology::Ring))).contains("ring neighbourhood"));
    assert!(refusal(paper_sphere().algorithm(Soma::default().migration(Migration::AllToRand))).contains("all-to-rand"));
    assert!(refusal(fasi::minimize(fasi::from_fn(|x: &[f32]| x[0]), Bounds::new([0.0..=1.0]))).contains("closure"));
}

#[test]
fn a_long_fit_is_folded_and_its_ii_follows_its_data() {
    #[fasi::fitness]
    fn misfit(b: &[f32; 2], ts: &[f32]) -> f32 {
        ts.iter().map(|t| (b[0] * (b[1] * t).exp() - t).powi(2)).sum()
    }
    let [short, long] = [1000, 2000].map(|rows| {
        let search = fasi::minimize(misfit::objective(&vec![0.5; rows]), Bounds::uniform(2, 0.0..=1.0))
            .evaluations(1)
            .population(1024);
        predict(Fpga::simulated(Board::Kcu105).lanes(2), search).unwrap()
    });
    assert!(short.folded && short.ii > 1000 && short.caveats.is_empty(), "{short}");
    approx::assert_relative_eq!(long.ii as f64 / short.ii as f64, 2.0, max_relative = 0.01);
}

#[test]
fn a_vec_that_outgrows_its_room_says_which_knob_to_turn() {
    #[fasi::fitness]
    fn counted(x: &[f32; 1]) -> f32 {
        (0..x[0] as usize).map(|n| n as f32).collect::<Vec<_>>()[x[0] as usize / 2]
    }
    let fpga = Fpga::simulated(Board::Kcu105);
    assert!(counted::objective().evaluate(&[100.0], &fpga).unwrap_err().to_string().contains("vec_capacity"));
    assert_eq!(counted::objective().evaluate(&[100.0], &fpga.vec_capacity(100)), Ok(50.0));
}

#[test]
fn the_rings_are_bound_to_rams_and_their_adder_is_left_to_vitis() {
    for (dims, is_folded) in [(4, false), (500, true)] {
        let search =
            fasi::minimize(sphere::objective(), Bounds::uniform(dims, -1.0..=1.0)).population(32).evaluations(1);
        let project = Fpga::simulated(Board::Kcu105).project(search).unwrap();
        assert_eq!(project.prediction().folded, is_folded);
        let folder = tempfile::tempdir().unwrap();
        project.write(folder.path()).unwrap();
        let kernel = std::fs::read_to_string(folder.path().join("src/kernel.cpp")).unwrap();
        let is_bound = |ring: &&str| kernel.contains(&format!("bind_storage variable={ring} type=ram_2p"));
        assert!(["key_ring", "member_ring", "sum_ring"].iter().all(is_bound) && !kernel.contains("bind_op"));
    }
}
