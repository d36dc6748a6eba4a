"""The compiled kernel. Everything else about the package is in pyproject.toml."""

import sys
from glob import glob

from setuptools import Extension, setup

# Contraction or reordering by the compiler would erase the rounding errors that the kernel keeps.
GCC_FLAGS = [
    "-O3",
    "-fno-fast-math",
    "-fno-unsafe-math-optimizations",
    "-ffp-contract=off",
    "-fopenmp-simd",
    "-fno-trapping-math",
    "-fno-math-errno",
]
MSVC_FLAGS = ["/O2", "/fp:precise", "/std:c11"]
WINDOWS = sys.platform == "win32"

kernel = Extension(
    "fitline.moments._kernel",
    sorted(glob("src/fitline/moments/c/*.c")),
    depends=glob("src/fitline/moments/c/*.h"),
    extra_compile_args=MSVC_FLAGS if WINDOWS else GCC_FLAGS,
    # CFLAGS reach the linker too, where fast-math adds code that flushes subnormals in the whole process.
    extra_link_args=[] if WINDOWS else GCC_FLAGS,
    libraries=[] if WINDOWS else ["m"],
    py_limited_api=True,
    optional=True,  # without a compiler, moments/twin.py takes its place
)

if __name__ == "__main__":
    setup(ext_modules=[kernel], options={"bdist_wheel": {"py_limited_api": "cp311"}})
