//! NVIDIA's own assembler and compiler, found through `FASI_NVIDIA_TOOLS`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::{null, null_mut};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

const RTLD_NOW: c_int = 2;

pub struct Library(*mut c_void);

impl Library {
    pub fn open(path: &Path) -> Self {
        let name = CString::new(path.as_os_str().as_encoded_bytes()).unwrap();
        // SAFETY: the name is a C string, and the tests open only NVRTC and the stand-in.
        let library = unsafe { dlopen(name.as_ptr(), RTLD_NOW) };
        assert!(!library.is_null(), "cannot load {}", path.display());
        Self(library)
    }

    /// `F` must be the function's pointer type.
    pub unsafe fn function<F>(&self, name: &CStr) -> F {
        // SAFETY: the library is open, and the caller vouches for `F`.
        unsafe {
            let symbol = dlsym(self.0, name.as_ptr());
            assert!(!symbol.is_null(), "{name:?} is missing");
            std::mem::transmute_copy(&symbol)
        }
    }
}

pub fn tools() -> Option<PathBuf> {
    std::env::var_os("FASI_NVIDIA_TOOLS").map(PathBuf::from)
}

/// What `ptxas` thinks of a module, or `None` if it is not installed.
pub fn assemble(ptx: &str) -> Option<Result<(), String>> {
    let mut ptxas = Command::new(tools()?.join("bin/ptxas"));
    let architecture = if ptx.contains(".target sm_90") { "-arch=sm_90" } else { "-arch=sm_75" };
    let output = ptxas.args([architecture, "-O0", "-o", "/dev/null", "--input-as-string", ptx]).output().unwrap();
    Some(if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) })
}

/// Compiles CUDA C++ to PTX.
pub fn compile(source: &str) -> String {
    type Program = *mut c_void;
    type Strings = *const *const c_char;
    type Create = unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int;
    type Compile = unsafe extern "C" fn(Program, c_int, Strings) -> c_int;
    type Get<T> = unsafe extern "C" fn(Program, *mut T) -> c_int;

    let libraries = tools().expect("FASI_NVIDIA_TOOLS is not set").join("lib");
    // NVRTC asks for this by name alone, which finds it only if it is already loaded.
    Library::open(&libraries.join("libnvrtc-builtins.so.13.0"));
    let nvrtc = Library::open(&libraries.join("libnvrtc.so.13"));
    let source = CString::new(source).unwrap();
    // For its cache NVRTC would open any `libcuda.so.1`, and crash on one without NVIDIA's private tables.
    let options = [c"--no-cache", c"--gpu-architecture=compute_75", c"--fmad=false", c"-lineinfo"].map(CStr::as_ptr);
    // SAFETY: the types are those of nvrtc.h, and each text is fetched into a buffer of the size that NVRTC gives.
    unsafe {
        let mut program = null_mut();
        let create = nvrtc.function::<Create>(c"nvrtcCreateProgram");
        assert_eq!(create(&mut program, source.as_ptr(), c"test.cu".as_ptr(), 0, null(), null()), 0);
        let failure = nvrtc.function::<Compile>(c"nvrtcCompileProgram")(program, options.len() as _, options.as_ptr());
        let fetch = |get_size, get_text| {
            let mut size = 0;
            assert_eq!(nvrtc.function::<Get<usize>>(get_size)(program, &mut size), 0);
            let mut text = vec![0u8; size];
            assert_eq!(nvrtc.function::<Get<u8>>(get_text)(program, text.as_mut_ptr()), 0);
            CStr::from_bytes_until_nul(&text).unwrap().to_string_lossy().into_owned()
        };
        assert_eq!(failure, 0, "{}", fetch(c"nvrtcGetProgramLogSize", c"nvrtcGetProgramLog"));
        fetch(c"nvrtcGetPTXSize", c"nvrtcGetPTX")
    }
}
