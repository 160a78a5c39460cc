use super::{SimulatorError, Simulators, kill_all, line};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const PATIENT: Option<Duration> = Some(Duration::from_secs(30));
const BRIEF: Option<Duration> = Some(Duration::from_millis(300));

fn shell(script: &str, outputs: usize, timeout: Option<Duration>) -> Simulators {
    Simulators::new(&shlex::try_join(["sh", "-c", script]).unwrap(), outputs, timeout).unwrap()
}

fn value(pool: &Simulators, x: f64) -> Result<f64, SimulatorError> {
    let mut output = [0.0];
    pool.evaluate(&[x], &mut output).map(|()| output[0])
}

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(20), "{what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A script that starts a child, notes both their numbers in a file, and goes on with `rest`.
fn family(pids: &Path, rest: &str) -> String {
    format!("sleep 100 & echo $$ $! >> '{}'; {rest}", pids.display())
}

fn assert_all_end(pids: &Path) {
    let pids = fs::read_to_string(pids).unwrap();
    assert!(pids.split_whitespace().count() >= 2);
    for pid in pids.split_whitespace() {
        // An orphan stays a zombie where the first process reaps none.
        let is_zombie = || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        let pid = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
        eventually("a process survived", || rustix::process::test_kill_process(pid).is_err() || is_zombie());
    }
}

#[test]
fn requests_are_short_and_exact() {
    assert_eq!(line::request(&[3.0, -0.25, 0.0, 1e300, 1.5e-7, 1e15]), "3 -0.25 0 1e300 1.5e-7 1000000000000000\n");
    let position: Vec<f64> = (1..5000).map(|n| f64::from(n).sin() * 10f64.powi(n % 600 - 300)).collect();
    let mut echoed = vec![0.0; position.len()];
    Simulators::new("cat", position.len(), PATIENT).unwrap().evaluate(&position, &mut echoed).unwrap();
    assert_eq!(echoed, position);
}

#[test]
fn answers_may_be_spelled_many_ways() {
    let answer = r"\357\273\277\r\n\n 1.5D+01,\t-Inf; 0.25-100 +2 NaN -nan(ind)\r\n\n";
    let pool = shell(&format!("while read x; do printf '{answer}'; done"), 6, PATIENT);
    for _ in 0..3 {
        let mut outputs = [0.0; 6];
        pool.evaluate(&[1.0], &mut outputs).unwrap();
        assert_eq!(outputs[..4], [15.0, f64::NEG_INFINITY, 0.25e-100, 2.0]);
        assert!(outputs[4].is_nan() && outputs[5].is_nan());
    }
}

#[test]
fn a_wrong_command_is_fatal_at_once() {
    for (command, cause) in [
        (" ", "empty"),
        ("cat 'x", "quote"),
        ("no-such-simulator", "cannot start `no-such-simulator`"),
        ("cat|cat", "sh -c"),
        ("cat >log", "sh -c"),
        ("THREADS=1 cat", "sh -c"),
        ("Cargo.toml", "./Cargo.toml"),
        ("./Cargo.toml", "executable"),
    ] {
        let error = Simulators::new(command, 1, None).err().unwrap();
        assert!(error.is_fatal() && error.to_string().contains(cause), "{error}");
    }
    assert!(Simulators::new(r#"echo '|' ">\"<" \;"#, 1, None).is_ok());
}

#[test]
fn threads_get_their_own_answers_from_few_copies() {
    let pool = shell("while read x; do echo $x $$; done", 2, Some(Duration::MAX));
    let ask = |x: i32| {
        let mut outputs = [0.0; 2];
        pool.evaluate(&[x.into()], &mut outputs).unwrap();
        assert_eq!(outputs[0], f64::from(x));
        outputs[1] as u32
    };
    let copies: std::collections::HashSet<u32> = thread::scope(|scope| {
        let threads = [0, 1000, 2000, 3000].map(|x| scope.spawn(move || (x..x + 200).map(ask).collect::<Vec<_>>()));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(copies.len() <= 4);
}

#[test]
fn a_program_that_answers_once_is_started_again() {
    for script in ["read x; echo $x", "read x; printf $x", "read x; echo $x; sleep 0.01", "head -n 1"] {
        let pool = shell(script, 1, PATIENT);
        (0..30).map(f64::from).for_each(|x| assert_eq!(value(&pool, x).unwrap(), x, "{script}"));
    }
    let pool = shell("echo 7", 1, PATIENT);
    (0..30).for_each(|_| assert_eq!(value(&pool, 0.0).unwrap(), 7.0));
}

#[test]
fn a_fault_is_named_and_the_copy_replaced() {
    for (fault, cause) in [
        ("exit 3", "exited with status 3"),
        ("exit 0", "exited with status 0"),
        ("printf 1.2; exit 3", "exited with status 3"),
        ("kill -KILL $$", "killed by signal 9 (SIGKILL)"),
        (r"printf 'oops \033[2J\n'", r"`oops \u{1b}[2J`, where `oops` is not a number"),
        ("echo 1 2", "2 numbers, not 1"),
        (r"printf '1\n2\n'", "`2` after its answer"),
        ("cat /dev/zero", "more than 1 MiB"),
        ("yes ''", "more than 1 MiB"),
    ] {
        let pids = tempfile::NamedTempFile::new().unwrap();
        let script = format!("while read x; do if [ $x = 13 ]; then {fault}; else echo $x; fi; done");
        let pool = shell(&family(pids.path(), &script), 1, PATIENT);
        assert_eq!(value(&pool, 1.0).unwrap(), 1.0);
        let error = value(&pool, 13.0).unwrap_err();
        let message = error.to_string();
        let is_out_of_step = message.contains("print one line for each");
        assert!(error.is_fatal() == is_out_of_step && message.contains(cause) && message.contains("`13`"), "{message}");
        assert_all_end(pids.path());
        assert_eq!(value(&pool, 2.0).unwrap(), 2.0);
    }
}

#[test]
fn a_program_that_hangs_is_killed() {
    for (script, variables) in [("read x; wait", 1), ("wait", 100_000), ("while printf ' '; do sleep 0.01; done", 1)] {
        let pids = tempfile::NamedTempFile::new().unwrap();
        let pool = shell(&family(pids.path(), script), 1, BRIEF);
        eventually("it never started", || fs::metadata(&pids).unwrap().len() > 0);
        let error = pool.evaluate(&vec![0.125; variables], &mut [0.0]).unwrap_err().to_string();
        assert!(error.contains("timeout of 300ms") && error.len() < 1500, "{error}");
        assert_all_end(pids.path());
    }
    let error = value(&shell("exec >&-; sleep 100", 1, None), 1.0).unwrap_err();
    assert!(error.to_string().contains("closed its output"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_unasked_line_is_never_an_answer() {
    for script in [
        "while read x; do echo $x; echo $x; done",
        "while read x; do echo $x; sleep 0.01; echo $x; done",
        "sleep 0.01; echo -1; cat",
    ] {
        let pool = shell(script, 1, PATIENT);
        let answers: Vec<_> = (0..40).map(f64::from).filter_map(|x| Some((x, value(&pool, x).ok()?))).collect();
        assert!(answers.len() <= 20 && answers.iter().all(|(x, answer)| x == answer), "{script}: {answers:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_descendant_that_left_the_group_is_killed() {
    let pids = tempfile::NamedTempFile::new().unwrap();
    let inner = family(pids.path(), "echo oops; wait");
    let pool = shell(&format!("read x; setsid sh -c {}; exit", shlex::try_quote(&inner).unwrap()), 1, PATIENT);
    value(&pool, 1.0).unwrap_err();
    assert_all_end(pids.path());
}

#[test]
fn dropping_lets_copies_tidy_up_and_then_kills_them() {
    let folder = tempfile::tempdir().unwrap();
    let pids = folder.path().join("pids");
    let tidied = folder.path().join("tidied");
    let pool = shell(&family(&pids, &format!("cat; : > '{}'; wait", tidied.display())), 1, PATIENT);
    value(&pool, 1.0).unwrap();
    drop(pool);
    assert!(tidied.exists());
    assert_all_end(&pids);
}

/// Runs the calling test again in a process of its own, where a copy hangs and `act` is called.
/// That process is killed, after the copy has ended if `ends_copy` says that `act` sees to it.
fn hang_in_another_process(act: fn(), ends_copy: bool) {
    const PIDS: &str = "FASI_TEST_SIMULATOR_PIDS";
    let wait_for_start = |pids: &Path| eventually("it never started", || fs::metadata(pids).unwrap().len() > 0);
    if let Some(pids) = env::var_os(PIDS) {
        let pool = shell(&format!("read x; {}", family(pids.as_ref(), "wait")), 1, None);
        thread::scope(|scope| {
            scope.spawn(|| value(&pool, 1.0));
            wait_for_start(pids.as_ref());
            act();
            thread::sleep(Duration::from_secs(60));
        });
        return;
    }
    let pids = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]).env(PIDS, pids.path()).stdout(Stdio::null());
    let mut owner = command.spawn().unwrap();
    wait_for_start(pids.path());
    if ends_copy {
        assert_all_end(pids.path());
    }
    owner.kill().unwrap();
    assert_eq!(owner.wait().unwrap().code(), None);
    assert_all_end(pids.path());
}

#[test]
fn copies_end_when_their_owner_is_killed() {
    hang_in_another_process(|| {}, false);
}

#[test]
fn kill_all_ends_a_busy_copy() {
    hang_in_another_process(kill_all, true);
}
