//! `emit hls`, `--platform fpga-sim` and `hls-report`.

use crate::folder::Folder;
use crate::{LINE, READINGS, workspace};
use approx::assert_abs_diff_eq;
use std::fs;

const FIT: &str = "line.rs --data ts=run.csv:time --data ys=run.csv:reading --set weight=2";

fn folder() -> Folder {
    Folder::with(&[("line.rs", LINE), ("run.csv", READINGS)])
}

fn report(ii: u32, period: f32, pragma: &str) -> String {
    format!(
        "<profile><ReportVersion><Version>2023.2</Version></ReportVersion><UserAssignments><Part>xcku040-ffva1156-2-e</Part>
        <TopModelName>fasi_kernel</TopModelName><TargetClockPeriod>3.33</TargetClockPeriod><ClockUncertainty>0.9</ClockUncertainty>
        </UserAssignments><PerformanceEstimates><SummaryOfTimingAnalysis><EstimatedClockPeriod>{period}</EstimatedClockPeriod>
        </SummaryOfTimingAnalysis><SummaryOfLoopLatency>
        <scatter_pass1><PipelineII>1</PipelineII></scatter_pass1><scatter_pass3><PipelineII>1</PipelineII></scatter_pass3>
        <each_group><PipelineII>{ii}</PipelineII><PipelineDepth>99</PipelineDepth></each_group></SummaryOfLoopLatency>
        </PerformanceEstimates><AreaEstimates><Resources><DSP>777</DSP></Resources>
        <AvailableResources><DSP>1920</DSP></AvailableResources></AreaEstimates>
        <PragmaReport><Pragma type='unroll' location='kernel.cpp:9' status='{pragma}' options=''/></PragmaReport></profile>"
    )
}

#[test]
fn a_simulated_fit_finds_the_line_and_reports_a_true_value() {
    let folder = folder();
    let found = folder.json(&format!(
        "run {FIT} --bounds -5:5 --population 64 --iterations 300 --seed 1 --platform fpga-sim --board zcu104"
    ));
    assert_abs_diff_eq!(found["position"][0].as_f64().unwrap(), -2.0, epsilon = 1e-6);
    let at = format!("{},{}", found["position"][0], found["position"][1]);
    assert_eq!(folder.json(&format!("eval {FIT} --at {at} --platform fpga-sim"))["value"], found["value"]);
}

#[test]
fn a_project_comes_with_its_prediction_and_keeps_edits() {
    let folder = folder();
    let emit = format!("emit hls {FIT} --bounds -5:5 --out hw --board Alveo-U250 --set lanes=2");
    let prediction = folder.json(&emit);
    assert!(prediction["lanes"] == 2 && prediction["ii"] == 1 && prediction["board"] == "u250", "{prediction}");
    assert!(
        ["lut", "ff", "dsp", "bram", "depth", "evals_per_second", "seconds_per_solve"]
            .iter()
            .all(|key| prediction[key].as_f64() > Some(0.0))
    );
    fs::write(folder.path().join("hw/Makefile"), "mine").unwrap();
    folder.fails(&emit, 2, "--overwrite");
    folder.json(&format!("{emit} --overwrite --evaluate-only"));
    assert!(fs::read_to_string(folder.path().join("hw/src/kernel.h")).unwrap().contains("ARGUMENT_POINTS"));
}

#[test]
fn what_cannot_be_built_or_run_is_named() {
    let folder = folder();
    folder.fails("emit hls sphere --out hw --board nope", 2, "kcu105, u250");
    folder.fails(
        "emit hls sphere --out hw --board xc7a35t --set lut=9 --set ff=9e9 --set dsp=9e9 --set bram=9e9",
        2,
        "LUT",
    );
    folder.fails("emit hls sphere --out hw --algorithm pso-ring", 2, "ring neighbourhood");
    folder.fails("emit hls sphere --out hw --set clock_mhz=0", 2, "clock");
    folder.fails("emit hls sphere --out hw --plot hw.svg", 2, "runs no search");
    folder.fails("run sphere --platform fpga", 2, "--xclbin");
    folder.fails("run sphere --board u250", 2, "--board is for");
    assert!(!folder.path().join("hw").exists());
    let folder = folder.setting("CXX", "./no-compiler").setting("XILINX_XRT", "./no-xrt");
    folder.fails("run sphere --platform fpga-sim", 1, "C++ compiler");
    folder.fails("run sphere --platform fpga --board u250 --xclbin run.csv", 1, "XRT");
}

#[test]
fn a_report_is_held_to_the_project_above_it() {
    let folder = folder();
    folder.json("emit hls sphere --dims 4 --out hw");
    let judge = |text: String| {
        fs::write(folder.path().join("hw/src/csynth.xml"), text).unwrap();
        let output = folder.fasi("hls-report hw/src/csynth.xml");
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("777") && printed.contains("II of each_group"), "{output:?}");
        (output.status.code().unwrap(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert_eq!(judge(report(1, 2.4, "valid")), (0, String::new()));
    let flawed = [
        (report(2, 2.4, "valid"), "each_group"),
        (report(1, 2.9, "valid"), "2.9"),
        (report(1, 2.4, "invalid"), "kernel.cpp:9"),
    ];
    for (text, cause) in flawed {
        let (status, message) = judge(text);
        assert!(status == 1 && message.contains(cause), "{message}");
    }
    folder.fails("hls-report run.csv", 2, "run.csv");
}

#[test]
fn real_reports_pass_and_fail_as_they_should() {
    let reports = workspace().join("../shared/data/vitis-reports");
    if !reports.is_dir() {
        return eprintln!("skipped: there is no {}", reports.display());
    }
    for (name, status, cause) in
        [("whole-design-kv260", 0, ""), ("ring-accumulator-ii1", 1, "3.61"), ("plain-accumulator-ii4", 1, "comp3")]
    {
        let folder =
            Folder::with(&[("csynth.xml", &fs::read_to_string(reports.join(format!("{name}_csynth.xml"))).unwrap())]);
        let output = folder.fasi("hls-report csynth.xml --json");
        assert!(
            output.status.code() == Some(status) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{name}: {output:?}"
        );
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["passed"], status == 0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn emulated_cards_are_not_counted() {
    let listed = crate::folder::Folder::with(&[]).setting("XCL_EMULATION_MODE", "noop").json("devices");
    assert!(listed["fpga"]["cards"] == 0 && listed["fpga"]["error"].as_str().unwrap().contains("hides the cards"));
}
