import os
import platform
import subprocess
import sys

import pytest

PROGRAM = """
import os, sys
from emotts_jax.cli import main, train
print(os.getpid(), os.environ.get("GLIBC_TUNABLES"), flush=True)
train.run = lambda args: print(args.data)
main.main()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has this setting")
@pytest.mark.parametrize(
    ("given", "starts"),
    [
        ("", ["", "glibc.malloc.hugetlb=1"]),
        ("glibc.malloc.check=0", ["glibc.malloc.check=0", "glibc.malloc.check=0:glibc.malloc.hugetlb=1"]),
        ("glibc.malloc.hugetlb=0", ["glibc.malloc.hugetlb=0"]),
    ],
)
def test_training_restarts_once_as_the_same_process_unless_the_user_chose(given, starts):
    words = ["train", "--config", "smoke", "--data", "my 'data'", "--workdir", "run"]
    environment = os.environ | {"GLIBC_TUNABLES": given}
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, *words], env=environment, text=True)
    *lines, data = printed.splitlines()
    ids, tunables = zip(*(line.split(" ") for line in lines), strict=True)
    assert (list(tunables), len(set(ids)), data) == (starts, 1, "my 'data'")
