//! `--command`.

use crate::folder::Folder;

const FLAGS: &str = "run --command sh\tsimulate.sh --bounds 0:40 --integer 1 --dims 1 --evaluations 200 --seed 1";

/// A simulator that does something else below 10.
fn simulator(below_ten: &str) -> Folder {
    let answer = "echo $(( (n - 17) * (n - 17) ))";
    Folder::with(&[(
        "simulate.sh",
        &format!("while read x; do n=${{x%.*}}; if [ $n -lt 10 ]; then {below_ten}; else {answer}; fi; done"),
    )])
}

#[test]
fn a_program_is_an_objective_for_swarms_and_host_algorithms() {
    for algorithm in ["auto", "de"] {
        let report = simulator("echo 1e3").json(&format!("{FLAGS} --algorithm {algorithm}"));
        assert!(report["position"][0] == 17.0 && report["evaluations"] == 200, "{report}");
    }
}

#[test]
fn a_failure_is_an_error_or_takes_the_penalty() {
    for (failure, cause) in [("exit 3", "status 3"), ("echo rubbish", "rubbish"), ("sleep 600", "timeout")] {
        let flags = format!("{FLAGS} --algorithm pso --population 8 --timeout 0.5");
        simulator(failure).fails(&flags, 2, cause);
        let report = simulator(failure).json(&format!("{} --penalty 1e9", flags.replace("200", "24")));
        assert!(report["position"][0].as_f64().unwrap() >= 10.0 && report["evaluations"] == 24);
    }
    Folder::with(&[]).fails("run --command ./absent --bounds 0:1 --dims 1", 2, "absent");
}

#[test]
fn a_failure_is_never_the_answer_and_does_not_hide_the_best_so_far() {
    simulator("exit 1").fails(&format!("{FLAGS} --maximize --penalty 1e9"), 1, "no point did better than the penalty");
    simulator("printf '0\\n1\\n'").fails(&format!("{FLAGS} --algorithm de --penalty nan"), 2, "after its answer");
    let tiring = Folder::with(&[(
        "simulate.sh",
        "[ -e tired ] && exit 1; touch tired; for i in $(seq 50); do read x; echo 4; done",
    )]);
    tiring.fails(&format!("{FLAGS} --threads 1"), 2, "the best so far was 4.0");
}
