import platform
import subprocess
import sys

import pytest

_FREE_BETWEEN_SURVIVORS = """
import psutil
from farshore.runtime.memory import tune_memory

tune_memory()
bytes(8_000_000)  # Freeing a large block is what makes glibc raise its threshold.
blocks = [(b"x" * 256 * 1024, b"y" * 64 * 1024) for _ in range(200)]
before = psutil.Process().memory_info().rss
survivors = [small for _, small in blocks]
del blocks
print(before - psutil.Process().memory_info().rss)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is tuned")
def test_freed_buffers_go_back_to_the_system():
    returned = subprocess.check_output([sys.executable, "-c", _FREE_BETWEEN_SURVIVORS])
    assert int(returned) > 0.9 * 200 * 256 * 1024
