//! The host against the stand-in library, and the stand-in against hosts that break XRT's rules.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use super::api::{Api, SYNC_FROM_DEVICE, SYNC_TO_DEVICE};
use super::*;

const POISON: u32 = 0xDBDB_DBDB;

/// Keeps a running total. The compiler would share an inline function's static between all copies of a library.
const ADDER: &str = r#"
    #include <stdint.h>
    inline uint32_t &total() { static uint32_t value; return value; }
    extern "C" void fasi_kernel(const uint32_t *arguments, uint32_t *results) {
        results[0] = total() += arguments[0];
        results[1] = arguments[1];
    }
    extern "C" int fasi_stand_in_run_state() { return total() == 13 ? 8 : 4; }
"#;

static STAND_IN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testing/xrt-stand-in/xrt_stand_in.cpp");
    compile(&fs::read_to_string(source).unwrap())
});
static ADDER_LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| compile(ADDER));

fn compile(source: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("source.cpp"), source).unwrap();
    let arguments = "-std=c++14 -Wall -Wextra -Werror -shared -fPIC source.cpp -o library.so -ldl".split(' ');
    let output = Command::new("c++").args(arguments).current_dir(&folder).output().expect("these tests need c++");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read(folder.path().join("library.so")).unwrap()
}

/// A copy of the stand-in, with cards and counters of its own.
struct Installation(TempDir);

impl Installation {
    fn new() -> Installation {
        let installation = Installation(TempDir::new().unwrap());
        installation.write("lib/libxrt_coreutil.so.2", &STAND_IN);
        installation
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn library(&self) -> PathBuf {
        self.root().join("lib/libxrt_coreutil.so.2")
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn xclbin(&self, name: &str, library: &[u8]) -> PathBuf {
        self.write(name, &[xclbin::MAGIC, library].concat())
    }

    fn adder(&self) -> PathBuf {
        self.xclbin("adder.xclbin", &ADDER_LIBRARY)
    }

    fn card(&self, index: usize) -> Card {
        Card::open_in(self.root(), index).unwrap()
    }

    fn counter(&self, name: &str) -> c_int {
        // SAFETY: the stand-in's counters have this type.
        unsafe {
            let library = libloading::Library::new(self.library()).unwrap();
            library.get::<unsafe extern "C" fn() -> c_int>(name.as_bytes()).unwrap()()
        }
    }

    fn assert_clean(&self) {
        assert_eq!((self.counter("stand_in_open_handles"), self.counter("stand_in_faults")), (0, 0));
    }
}

fn add(kernel: &mut LoadedKernel, value: u32) -> Result<u32, XrtError> {
    let mut results = [0; 2];
    kernel.call(&[value, !value], &mut results)?;
    assert_eq!(results[1], !value);
    Ok(results[0])
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, XrtError>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_kernel_keeps_its_state_and_outlives_its_card() {
    let xrt = Installation::new();
    let mut kernel = xrt.card(0).load(&xrt.adder(), 2, 2).unwrap();
    assert_eq!([1, 2, 3].map(|value| add(&mut kernel, value).unwrap()), [1, 3, 6]);
    drop(kernel);
    xrt.assert_clean();
}

#[test]
fn a_card_holds_one_kernel_at_a_time() {
    let xrt = Installation::new();
    let card = xrt.card(0);
    let xclbin = xrt.adder();
    for _ in 0..3 {
        let mut kernel = card.load(&xclbin, 2, 2).unwrap();
        assert_fails(card.load(&xclbin, 2, 2), "card 0 is in use");
        assert_fails(xrt.card(0).load(&xclbin, 2, 2), "or the card is in use");
        assert_eq!(add(&mut kernel, 5).unwrap(), 5);
    }
    drop(card);
    xrt.assert_clean();
}

#[test]
fn cards_run_side_by_side_on_other_threads() {
    let xrt = Installation::new();
    let cards = [0, 1, 2, 3].map(|index| xrt.card(index));
    let xclbin = xrt.adder();
    std::thread::scope(|scope| {
        for card in &cards {
            let mut kernel = scope.spawn(|| card.load(&xclbin, 2, 2).unwrap()).join().unwrap();
            scope.spawn(move || (1..500).for_each(|call| assert_eq!(add(&mut kernel, 2).unwrap(), 2 * call)));
        }
    });
    drop(cards);
    xrt.assert_clean();
}

#[test]
fn slices_may_be_shorter_than_their_buffers_but_not_longer() {
    let xrt = Installation::new();
    let mut kernel = xrt.card(0).load(&xrt.adder(), 2, 2).unwrap();
    assert_fails(kernel.call(&[1; 3], &mut [0; 2]), "3 words of arguments");
    assert_fails(kernel.call(&[1; 2], &mut [0; 3]), "3 words of results");
    let mut results = [0; 2];
    kernel.call(&[7], &mut []).unwrap();
    kernel.call(&[], &mut results).unwrap();
    assert_eq!(results, [14, POISON]);
}

#[test]
fn each_failure_names_its_cause_and_leaks_nothing() {
    let xrt = Installation::new();
    assert_fails(Card::open_in(&xrt.root().join("absent"), 0), "XRT was not found");
    xrt.write("broken/lib/libxrt_coreutil.so.2", b"text");
    assert_fails(Card::open_in(&xrt.root().join("broken"), 0), "cannot load XRT");
    xrt.write("other/lib/libxrt_coreutil.so.2", &ADDER_LIBRARY);
    assert_fails(Card::open_in(&xrt.root().join("other"), 0), "xrtDeviceOpen");
    assert_fails(Card::open_in(xrt.root(), 4), "no FPGA card 4");
    assert_fails(Card::open_in(xrt.root(), usize::MAX / 2 + 1), "no FPGA card");

    let card = xrt.card(0);
    assert_fails(card.load(&xrt.root().join("absent.xclbin"), 2, 2), "cannot read the xclbin");
    assert_fails(card.load(xrt.root(), 2, 2), "cannot read the xclbin");
    assert_fails(card.load(&xrt.write("empty.xclbin", b""), 2, 2), "is not an xclbin");
    assert_fails(card.load(&xrt.write("kernel.so", &ADDER_LIBRARY), 2, 2), "is not an xclbin");
    assert_fails(card.load(&xrt.xclbin("text.xclbin", b"text"), 2, 2), "it has 12 bytes and needs 496");
    let header = [&[0; 296][..], &1000_u64.to_le_bytes(), &[0; 688]].concat();
    assert_fails(card.load(&xrt.xclbin("short.xclbin", &header[..991]), 2, 2), "it has 999 bytes and needs 1000");
    assert_fails(card.load(&xrt.xclbin("foreign.xclbin", &header), 2, 2), "refused");
    assert_fails(card.load(&xrt.xclbin("cut.xclbin", &ADDER_LIBRARY[..4000]), 2, 2), "refused");
    assert_fails(card.load(&xrt.xclbin("other.xclbin", &compile("int other;")), 2, 2), "no kernel named");
    assert_fails(card.load(&xrt.adder(), 2, 1 << 29), "memory for the kernel's results");
    assert_fails(card.load(&xrt.adder(), usize::MAX, 2), "memory for the kernel's arguments");
    assert_fails(add(&mut card.load(&xrt.adder(), 2, 2).unwrap(), 13), "it timed out");
    drop(card);
    xrt.assert_clean();
}

#[test]
fn an_environment_in_which_xrt_would_abort_is_refused() {
    let xrt = Installation(TempDir::new().unwrap());
    let check = |root: &str, variable: Option<&str>, mode: Option<&str>| {
        let xilinx_xrt = variable.map(|folder| xrt.root().join(folder));
        Environment { xilinx_xrt, emulation_mode: mode.map(Into::into) }.usable_library(&xrt.root().join(root))
    };
    for (folder, text) in [("old/lib", " not set"), ("packaged/lib64", " not set"), ("new/lib64", "")] {
        xrt.write(&format!("{folder}/libxrt_coreutil.so.2"), format!("\0XILINX_XRT{text}\0").as_bytes());
        xrt.write(&format!("{folder}/libxrt_core.so.2"), b"");
    }
    check("old", Some("old"), None).unwrap();
    check("new", None, None).unwrap();
    assert_fails(check("old", None, None), &format!("is not set; set XILINX_XRT={}/old", xrt.root().display()));
    assert_fails(check("old", Some("elsewhere"), None), "elsewhere/lib/libxrt_core.so.2 is missing");
    assert_fails(check("new", Some("elsewhere"), None), "elsewhere/lib/libxrt_core.so.2 is missing");
    assert_fails(check("packaged", Some("packaged"), None), "packaged/lib64 ~/xrt/lib");
    assert_fails(check("old", Some("old"), Some("hw_emu")), "install the whole of XRT, with libxrt_hwemu.so.2");
    assert_fails(check("old", Some("old"), Some("hw")), "XCL_EMULATION_MODE is `hw`");
}

#[test]
fn the_stand_in_fails_a_kernel_that_overruns_its_buffer() {
    let xrt = Installation::new();
    let mut kernel = xrt.card(0).load(&xrt.adder(), 2, 1).unwrap();
    assert_fails(kernel.call(&[1, 2], &mut [0]), "the card reported an error");
    assert_eq!(xrt.counter("stand_in_faults"), 1);
}

#[test]
fn the_stand_in_catches_a_careless_host() {
    let xrt = Installation::new();
    let api = Api::load(&xrt.library()).unwrap();
    let xclbin = xclbin::checked_path(&xrt.adder()).unwrap();
    // SAFETY: every pointer is valid for its length, and the stand-in checks handles instead of following them.
    unsafe {
        let device = (api.device_open)(0);
        let mut uuid = [0; 16];
        assert_eq!((api.device_load)(device, xclbin.as_ptr()) | (api.device_uuid)(device, &mut uuid), 0);
        let kernel = (api.kernel_open)(device, &uuid, c"fasi_kernel".as_ptr());
        assert!((api.kernel_open)(device, &uuid, c"fasi_kernel".as_ptr()).is_null());
        let [input, output] =
            [0, 1].map(|port| (api.buffer_allocate)(device, 8, 0, (api.kernel_group)(kernel, port) as u32));
        let run = (api.run_open)(kernel);

        let faults = [
            (api.run_start)(run),
            (api.run_set_argument)(run, 0, output),
            (api.run_set_argument)(run, 2, output),
            (api.buffer_sync)(input, SYNC_TO_DEVICE, 8, 4),
            (api.buffer_free)(kernel),
            (api.kernel_close)(kernel),
            (api.device_close)(device),
        ];
        assert!(!faults.contains(&0), "{faults:?}");

        let echo = |sync_input: bool, sync_output: bool| {
            let mut words = [1_u32, 42];
            (api.buffer_write)(input, words.as_ptr().cast(), 8, 0);
            assert!(!sync_input || (api.buffer_sync)(input, SYNC_TO_DEVICE, 8, 0) == 0);
            assert_eq!((api.run_set_argument)(run, 0, input) | (api.run_set_argument)(run, 1, output), 0);
            assert_eq!(((api.run_start)(run), (api.run_wait)(run)), (0, 4));
            assert!(!sync_output || (api.buffer_sync)(output, SYNC_FROM_DEVICE, 8, 0) == 0);
            (api.buffer_read)(output, words.as_mut_ptr().cast(), 8, 0);
            words[1]
        };
        assert_eq!([echo(true, true), echo(true, false), echo(false, true)], [42, POISON, POISON]);

        assert_eq!((api.run_start)(run), 0);
        assert_ne!((api.buffer_sync)(output, SYNC_FROM_DEVICE, 8, 0), 0, "before the wait");
        (api.run_wait)(run);
        assert_eq!((api.buffer_free)(input), 0);
        assert_ne!((api.run_start)(run), 0, "with a freed buffer");
        assert_ne!((api.buffer_free)(input), 0, "twice");
        assert_eq!((xrt.counter("stand_in_faults"), xrt.counter("stand_in_open_handles")), (10, 4));
        let closed = [(api.run_close)(run), (api.buffer_free)(output), (api.kernel_close)(kernel)];
        assert_eq!((closed, (api.device_close)(device)), ([0; 3], 0));
    }
}
