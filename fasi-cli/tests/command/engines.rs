//! Machine code that is made at run time, on a system that watches over executable memory.

use crate::Folder;
use std::process::Command;

/// It ends a process that asks for pages that are writable and executable at once. With `FORBID` set, it refuses to make any executable.
const WATCHMAN: &str = r#"
#include <cerrno>
#include <cstdlib>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_refused(int rights) {
    if ((rights & PROT_WRITE) && (rights & PROT_EXEC)) abort();
    if (!(rights & PROT_EXEC) || !getenv("FORBID")) return false;
    errno = EACCES;
    return true;
}

extern "C" int mprotect(void* address, size_t length, int rights) noexcept {
    return is_refused(rights) ? -1 : syscall(SYS_mprotect, address, length, rights);
}

extern "C" void* mmap64(void* address, size_t length, int rights, int flags, int file, off64_t offset) noexcept {
    return is_refused(rights) ? MAP_FAILED : (void*)syscall(SYS_mmap, address, length, rights, flags, file, offset);
}
"#;

fn watched_folder() -> Folder {
    let folder =
        Folder::with(&[("watchman.cpp", WATCHMAN), ("f.rs", include_str!("../../../benches/objectives/rastrigin.rs"))]);
    let mut build = Command::new("g++");
    assert!(
        build
            .args(["-shared", "-fPIC", "watchman.cpp", "-o", "watchman.so"])
            .current_dir(folder.path())
            .status()
            .unwrap()
            .success()
    );
    folder.setting("LD_PRELOAD", "./watchman.so")
}

#[test]
fn the_interpreter_takes_over_where_executable_memory_is_forbidden() {
    let [allowed, forbidden] = [watched_folder(), watched_folder().setting("FORBID", "yes")];
    let has_lanes = fasi::InstructionSet::available().count() > 1;
    for algorithm in ["auto", "qpso"] {
        let arguments = format!("run f.rs --dims 5 --bounds -5:4 --evaluations 30000 --seed 1 --algorithm {algorithm}");
        let [compiled, interpreted] = [&allowed, &forbidden].map(|folder| folder.json(&arguments));
        assert_eq!(
            [&compiled["engine"], &interpreted["engine"]],
            [if has_lanes { "jit" } else { "interpreter" }, "interpreter"]
        );
        assert_eq!(compiled["position"], interpreted["position"]);
    }
}
