/* The register file that tests/project/kernel.rs describes, as a device for the C driver. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fasi_driver.h"

static uint32_t memory[FASI_ADDRESS_RANGE / 4];
static long polls_left = -1;

static uint32_t setting(const char *name) {
    return (uint32_t)strtoul(getenv(name), NULL, 10);
}

static uint32_t read_register(void *context, uint32_t offset) {
    assert(context == memory && offset % 4 == 0 && offset < FASI_ADDRESS_RANGE);
    if (offset != 0) {
        assert(polls_left < 0);
        return memory[offset / 4];
    }
    if (polls_left < 0) return 4;
    if (--polls_left >= 0) return 1;
    char *text = getenv("MOCK_RESULTS");
    for (uint32_t *word = memory + setting("MOCK_RESULTS_AT") / 4; *text; word++) {
        *word = (uint32_t)strtoul(text, &text, 10);
    }
    return 6;
}

static void write_register(void *context, uint32_t offset, uint32_t word) {
    const uint32_t first = setting("MOCK_ARGUMENTS_AT") / 4, end = first + setting("MOCK_ARGUMENT_WORDS");
    assert(context == memory && offset % 4 == 0 && polls_left < 0);
    if (offset == 0 && word == 1) {
        printf("started");
        for (uint32_t i = first; i < end; i++) printf(" %" PRIu32, memory[i]);
        printf("\n");
        polls_left = (long)setting("MOCK_POLLS");
    } else {
        assert(first <= offset / 4 && offset / 4 < end);
        memory[offset / 4] = word;
    }
}

/* Begins just short of wrapping. */
static uint32_t milliseconds(void) {
    static uint32_t now = UINT32_MAX - 1;
    return now++;
}

static const fasi_device mock = {read_register, write_register, memory, milliseconds};
