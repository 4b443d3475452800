"""No kernel goes on using a record after the array that holds it has been freed."""

import os
import platform
import subprocess
import sys

import pytest

# Then glibc gives each block of a page or more its own mapping, so using a freed one is fatal.
UNMAP_WHEN_FREED = {"MALLOC_MMAP_THRESHOLD_": "4096", "MALLOC_TOP_PAD_": "0"}
PROGRAM = """
import numpy as np
from hotdog_env import Rules
from hotdog_env.engine.compose import new_tables
from hotdog_env.observation.batch_writer import observe_tables
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats

layout, tables, rows = Layout(Rules(), 2), new_tables(2), np.arange(2)
{call}
ballast = [bytearray(8192) for _ in range(5000)]  # fills the gaps that would be used instead
{call}
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it needs glibc's malloc")
@pytest.mark.parametrize(
    "call", ["observe_tables(layout, tables)", "observe_seats(layout, tables, rows, rows)"]
)
@pytest.mark.slow
def test_the_batch_writer_keeps_its_scratch_until_it_is_done(call):
    command = [sys.executable, "-c", PROGRAM.format(call=call)]
    subprocess.run(command, check=True)  # compiling is slow with so many mappings
    assert subprocess.run(command, env=os.environ | UNMAP_WHEN_FREED, check=False).returncode == 0
