//! All pairs of the routing paper's own network, if the public data is there.

use fasi::Platform;
use fasi_routing::checks::{all_pairs, assert_shortest};
use fasi_routing::{Cost, Preset, Reader, Router};
use std::path::Path;

fn routing_is_shortest(platform: &impl Platform) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/networks/nobel-us.txt");
    if !path.exists() {
        return eprintln!("skipped: there is no {}", path.display());
    }
    for cost in [Cost::Kilometres, Cost::Hops] {
        let network = Reader::default().cost(cost).read(&path).unwrap();
        assert_shortest(&mut Router::new(network, Preset::Multipliers, platform).unwrap(), &all_pairs(14));
    }
}

#[test]
fn routing_on_cuda() {
    routing_is_shortest(&crate::cuda::stand_in());
}

#[test]
#[ignore = "needs PoCL"]
fn routing_on_opencl() {
    routing_is_shortest(&fasi::OpenCl::open(0).unwrap());
}
