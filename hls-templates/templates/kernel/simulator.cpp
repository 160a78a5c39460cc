// Calls the kernel once for each block of arguments on stdin, and writes its results to stdout.

#include "kernel.h"

#include <cstdio>

int main() {
    static uint32_t arguments[ARGUMENT_WORDS], results[RESULT_WORDS];
    while (std::fread(arguments, sizeof arguments, 1, stdin) == 1) {
        fasi_kernel(arguments, results);
        if (std::fwrite(results, sizeof results, 1, stdout) != 1 || std::fflush(stdout) != 0) return 1;
    }
    return 0;
}
