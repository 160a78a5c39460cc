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
        let output = simulator(failure).fasi(&flags);
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause));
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
    let output = tiring.fasi(FLAGS);
    let [text, messages] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(text.starts_with("value        4.0") && text.contains("stopped by   an error"), "{text}");
    assert!(output.status.code() == Some(2) && messages.contains("the best so far was 4.0"));
}

/// It notes each answer, and exits when it has given as many as the file `stamina` says.
const MORTAL: &str = "[ -e answers ] && [ $(wc -l < answers) = $(cat stamina) ] && exit 1
    for i in $(seq $(cat stamina)); do
        read x || exit; n=${x%.*}; echo $(( $(cat scale) * (n - 317) * (n - 317) + 1 )) | tee -a answers
    done";
const MORTAL_FLAGS: &str = "run --command sh\tmortal.sh --bounds 0:99999 --integer 1 --dims 1 --population 12 --seed 1";

fn mortal(stamina: &str) -> Folder {
    Folder::with(&[("mortal.sh", MORTAL), ("stamina", stamina), ("scale", "1")])
}

#[test]
fn a_death_in_any_iteration_leaves_the_best_answer_of_all() {
    for algorithm in ["auto", "qpso"] {
        for stamina in ["5", "31"] {
            let folder = mortal(stamina);
            let flags = format!("{MORTAL_FLAGS} --algorithm {algorithm} --history steps.csv");
            let report = folder.fails_late(&flags, 2, "status 1");
            let best = folder.read("answers").lines().map(|answer| answer.parse().unwrap()).reduce(f64::min);
            assert_eq!(report["value"].as_f64(), best, "{algorithm}");
            assert_eq!(Some((report["position"][0].as_f64().unwrap() - 317.0).powi(2) + 1.0), best);
            assert!(folder.read("steps.csv").starts_with("iteration"));
        }
    }
}

#[test]
fn a_search_goes_on_after_a_death_but_not_with_other_values() {
    for algorithm in ["auto", "de"] {
        let folder = mortal("40");
        let plain = format!("{MORTAL_FLAGS} --algorithm {algorithm} --evaluations 72");
        let flags = format!("{plain} --checkpoint saved --checkpoint-every 600");
        folder.fails_late(&flags, 2, "status 1");
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        write("stamina", "999");
        write("scale", "2");
        folder.fails(&flags, 2, "other values");
        write("scale", "1");
        write("answers", "");
        let resumed = folder.json(&flags);
        assert!(folder.read("answers").lines().count() < 72, "{algorithm}");
        assert_eq!(resumed["position"], folder.json(&plain)["position"]);

        let batch = format!("{plain} --runs 2 --checkpoint batch");
        folder.json(&batch);
        write("scale", "2");
        folder.fails(&batch, 2, "other values");
        folder.json(&format!("{batch} --trust-values"));
    }
}

#[test]
fn one_copy_runs_unless_more_are_asked_for() {
    let script = "echo started >> copies; while read x; do sleep 0.02; echo 1; done";
    for (flags, is_one) in [("", true), (" --runs 3", true), (" --copies 3", false), (" --threads 3", false)] {
        let folder = Folder::with(&[("simulate.sh", script)]);
        let output = folder.fasi(&format!("{}{flags}", FLAGS.replace("200", "12")));
        assert!(output.status.success());
        assert_eq!(folder.read("copies").lines().count() == 1, is_one, "{flags}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("--copies").count(), usize::from(is_one));
    }
}

#[test]
fn a_program_prints_its_equalities_after_its_constraints() {
    let folder = Folder::with(&[("simulate.sh", "while read x; do n=${x%.*}; echo $n $((n - 30)) $((n - 17)); done")]);
    let report = folder.json(&format!("{FLAGS} --constraints 1 --equalities 1"));
    assert!(report["position"][0] == 17.0 && report["feasible"] == true, "{report}");
    assert!(report["constraints"][0] == -13.0 && report["equalities"][0] == 0.0, "{report}");
}
