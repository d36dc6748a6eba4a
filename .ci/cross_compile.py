"""Compile the kernel for the platforms that CI cannot run, and see that each uses the processor's own fma."""

import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TARGETS = [
    "x86_64-windows-gnu",
    "x86_64-macos",
    "x86_64-linux-musl",
    "aarch64-macos",
    "aarch64-linux-gnu",
    "aarch64-linux-musl",
]
# MSVC has no extensions of GNU's, and no arrays of variable length.
STANDARD_C = ["-std=c11", "-pedantic-errors", "-Werror=vla", "-Werror=pointer-arith"]
# Python's headers are the same everywhere, but for this one. The limited API needs little of it.
PYCONFIG = """
#include <sys/types.h>
#define HAVE_SSIZE_T 1
#define SIZEOF_INT 4
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG 8
#define SIZEOF_SIZE_T 8
#define SIZEOF_VOID_P 8
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
"""
SETUP = runpy.run_path("setup.py")


def check(target: str, headers: Path) -> str:
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-isystem", str(headers)]
    code = ""
    for source in SETUP["kernel"].sources:
        listing = headers.parent / f"{target}.s"
        flags = [*SETUP["GCC_FLAGS"], *STANDARD_C, "-g0", "-Wno-parentheses", "-Qunused-arguments"]
        subprocess.run([*compiler, *flags, "-S", source, "-o", listing], check=True)
        code += listing.read_text()
    if re.search(r"(?m)^\s+[a-z]+\s.*\b(_|__imp_)?fma\b", code):
        sys.exit(f"{target}: the kernel calls the C library's fma, which may be software.")
    vectors = [r"vfmadd\w+pd.*ymm", r"vfmadd\w+pd.*zmm"] if target.startswith("x86") else [r"fmla.*\.2d"]
    counts = [len(re.findall(pattern, code)) for pattern in vectors]
    if not all(counts):
        sys.exit(f"{target}: expected each of {vectors}, but their counts are {counts}.")
    return f"{target}: {sum(counts)} fused multiply-adds of vectors, and no call to fma"


with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(2) as pool:
    headers = Path(shutil.copytree(sysconfig.get_path("include"), Path(work, "include")))
    (headers / "pyconfig.h").write_text(PYCONFIG)
    print(*pool.map(check, TARGETS, [headers] * len(TARGETS)), sep="\n")
