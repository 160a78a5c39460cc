"""Stands in for PYNQ, with the register file that tests/project/kernel.rs describes behind it."""

import os
from pathlib import Path

_BASE = 0xA0000000


def _setting(name: str) -> int:
    return int(os.environ[f"MOCK_{name}"])


class Overlay:
    def __init__(self, bitfile_name: str) -> None:
        assert type(bitfile_name) is str
        Path(bitfile_name).stat()
        Path(bitfile_name).with_suffix(".hwh").stat()
        self.ip_dict = {"fasi_kernel_0": {"phys_addr": _BASE, "addr_range": 0x10000}}


class MMIO:
    def __init__(self, base_addr: int, length: int = 4) -> None:
        assert (base_addr, length) == (_BASE, 0x10000)
        first = _setting("ARGUMENTS_AT")
        self._arguments = {first + 4 * index: 0xDEADBEEF for index in range(_setting("ARGUMENT_WORDS"))}
        words = os.environ["MOCK_RESULTS"].split()
        self._results = {_setting("RESULTS_AT") + 4 * index: int(word) for index, word in enumerate(words)}
        self._polls_left = -1

    def write(self, offset: int, data: int) -> None:
        assert type(data) is int and 0 <= data < 2**32
        assert self._polls_left < 0, "a write while the kernel runs"
        if (offset, data) == (0, 1):
            print("started", *self._arguments.values())
            self._polls_left = _setting("POLLS")
        else:
            assert offset in self._arguments, "a write outside the arguments"
            self._arguments[offset] = data

    def read(self, offset: int = 0) -> int:
        if offset != 0:
            assert self._polls_left < 0, "a read while the kernel runs"
            return {**self._arguments, **self._results}[offset]
        if self._polls_left < 0:
            return 4
        self._polls_left -= 1
        return 6 if self._polls_left < 0 else 1
