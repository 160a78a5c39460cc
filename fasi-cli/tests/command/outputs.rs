//! What an output may replace, and what a failed write leaves.

use crate::folder::Folder;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

const RUN: &str = "run rastrigin --dims 30 --iterations 60";
const TSP: &str = "tsp cities.csv --iterations 2";
const CITIES: &str = "x,y\n0,0\n0,1\n1,1\n2,0\n1,0\n";
const TORN: &str = "fn torn(x: &[f64; 1]) -> [f64; 2] { [x[0], -x[0]] }";

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

/// No file can grow past 512 bytes. A write that tries fails, or if `is_killed` ends the process.
fn on_a_full_disk(folder: &Folder, arguments: &str, is_killed: bool) -> Output {
    let trap = if is_killed { "" } else { "trap '' XFSZ;" };
    let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" {arguments}");
    Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_fasi")]).current_dir(folder.path()).output().unwrap()
}

#[test]
fn a_failed_write_leaves_the_old_file_whole_and_no_draft() {
    for (flag, name) in [("history", "old.csv"), ("plot", "old.svg"), ("plot", "old.png"), ("checkpoint", "old")] {
        let folder = Folder::with(&[]);
        folder.json(&format!("run rastrigin --dims 30 --iterations 9 --{flag} {name}"));
        let old = bytes(&folder, name);
        let again = format!("{RUN} --{flag} {name}");
        let output = on_a_full_disk(&folder, &again, false);
        assert_eq!(output.status.code(), Some(1), "{name}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("cannot write {name}")));
        assert!(bytes(&folder, name) == old && names(&folder) == [name], "{name}");

        assert_eq!(on_a_full_disk(&folder, &again, true).status.code(), None);
        assert!(bytes(&folder, name) == old && names(&folder).len() == 2, "{name}");
        folder.json(&again);
        assert!(bytes(&folder, name) != old && names(&folder) == [name], "{name}");
    }
}

#[test]
fn a_failed_write_leaves_the_whole_of_an_old_project() {
    for language in ["hls", "opencl"] {
        let folder = Folder::with(&[]);
        let written = folder.json(&format!("emit {language} sphere --dims 2 --out ."));
        let files = written["files"].as_array().unwrap();
        let state =
            || (names(&folder), Vec::from_iter(files.iter().map(|file| bytes(&folder, file.as_str().unwrap()))));
        let old = state();
        let output = on_a_full_disk(&folder, &format!("emit {language} ackley --dims 3 --out ."), false);
        assert!(!output.status.success() && state() == old, "{language}");
    }
}

#[test]
fn a_users_file_is_replaced_only_by_force_and_an_output_at_any_time() {
    let front = "run torn.rs --bounds 0:1 --iterations 2 --history mine.csv".to_owned();
    for (arguments, name, text) in [
        (format!("{RUN} --history simulate.py"), "simulate.py", "print(1)\n"),
        (format!("{RUN} --history mine.csv"), "mine.csv", "iteration,value\n1,2.0\n"),
        (front.clone(), "mine.csv", "f1,f2,y\n0.5,0.25,1.0\n"),
        (front, "mine.csv", "f1,f2,x1\n50,25,1\n"),
        (format!("{RUN} --plot mine.svg"), "mine.svg", "<svg width=\"9\" height=\"9\">\n<circle r=\"4\"/>\n</svg>\n"),
        (format!("{RUN} --checkpoint notes"), "notes", "FASI is due on Friday\n"),
        (format!("{TSP} --out opt.tour"), "opt.tour", "NAME : opt\nCOMMENT : Optimal\nTYPE : TOUR\n"),
        (format!("{TSP} --plot map.png"), "map.png", "not even a picture"),
        ("route links.csv --all-pairs --plot map.svg".to_owned(), "map.svg", "<svg/>"),
        ("emit opencl nn --out .".to_owned(), "train.cl", "kernel void mine() {}\n"),
    ] {
        let links = "from,to,cost\na,b,1\n";
        let folder = Folder::with(&[(name, text), ("cities.csv", CITIES), ("torn.rs", TORN), ("links.csv", links)]);
        folder.fails(&arguments, 2, "--force");
        assert_eq!(folder.read(name), text);
        folder.json(&format!("{arguments} --force"));
        assert_ne!(bytes(&folder, name), text.as_bytes());
        folder.json(&arguments);
        fs::write(folder.path().join(name), "").unwrap();
        folder.json(&arguments);
    }
}

#[test]
fn an_unsigned_plot_is_known_from_a_picture_of_its_size() {
    let folder = Folder::with(&[]);
    let arguments = format!("{RUN} --plot plot.png");
    folder.json(&arguments);
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes(&folder, "plot.png"))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let save = |pixels: &[u8]| {
        let file = File::create(folder.path().join("plot.png")).unwrap();
        let mut encoder = png::Encoder::new(file, frame.width, frame.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    };
    save(&pixels);
    folder.json(&arguments);
    pixels.iter_mut().for_each(|byte| *byte = !*byte);
    save(&pixels);
    folder.fails(&arguments, 2, "not a plot");
}

#[test]
fn an_input_or_another_output_is_never_replaced() {
    let folder = Folder::with(&[("simulate.sh", "while read x; do echo 1; done"), ("cities.csv", CITIES)]);
    symlink("cities.csv", folder.path().join("soft")).unwrap();
    symlink("new", folder.path().join("dangling")).unwrap();
    fs::hard_link(folder.path().join("cities.csv"), folder.path().join("hard")).unwrap();
    for arguments in [
        "run --command sh\tsimulate.sh --bounds 0:1,0:1 --history ./simulate.sh".to_owned(),
        format!("{TSP} --out soft"),
        format!("{TSP} --out hard"),
        format!("{RUN} --history new --checkpoint ./new"),
        format!("{RUN} --history new --checkpoint dangling"),
    ] {
        folder.fails(&format!("{arguments} --force"), 2, "named twice");
    }
}

#[test]
fn links_permissions_and_neighbours_are_kept() {
    let folder = Folder::with(&[("real", ""), ("real.fasi-draft", "mine")]);
    let real = folder.path().join("real");
    symlink("real", folder.path().join("link")).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    folder.json(&format!("{RUN} --history link"));
    assert!(folder.read("real").starts_with("iteration,") && folder.path().join("link").is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.read("real.fasi-draft"), "mine");
    fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    folder.fails(&format!("{RUN} --history link --force"), 2, "read-only");
    folder.fails(&format!("{RUN} --history absent/new.csv"), 2, "no folder");
    folder.json(&format!("{RUN} --history {}", "n".repeat(255)));
}

#[test]
fn a_stream_is_written_to_and_not_replaced() {
    let folder = Folder::with(&[]);
    let arguments = format!("{RUN} --history /dev/stdout");
    let log = File::create(folder.path().join("log")).unwrap();
    assert!(folder.command(&arguments).stdout(log).status().unwrap().success());
    for printed in [folder.read("log"), String::from_utf8(folder.fasi(&arguments).stdout).unwrap()] {
        assert!(printed.starts_with("value") && printed.contains("\niteration,evaluations,"), "{printed}");
    }
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    folder.fails(&format!("{RUN} --checkpoint pipe"), 2, "ordinary file");
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    folder.json(&format!("{RUN} --history pipe"));
    assert!(reader.join().unwrap().starts_with("iteration,"));
}
