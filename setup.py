"""The compiled kernel. Everything else about the package is in pyproject.toml."""

import sys
from glob import glob

from setuptools import Extension, setup

# Contraction or reordering by the compiler would erase the rounding errors that the kernel keeps.
GCC_FLAGS = [
    "-O3",
    "-fno-fast-math",
    "-ffp-contract=off",
    "-fopenmp-simd",
    "-fno-trapping-math",
    "-fno-math-errno",
]

kernel = Extension(
    "fitline.moments._kernel",
    sorted(glob("src/fitline/moments/c/*.c")),
    depends=glob("src/fitline/moments/c/*.h"),
    extra_compile_args=["/O2", "/fp:precise"] if sys.platform == "win32" else GCC_FLAGS,
    libraries=[] if sys.platform == "win32" else ["m"],
    py_limited_api=True,
    optional=True,  # without a compiler, moments/twin.py takes its place
)

setup(ext_modules=[kernel], options={"bdist_wheel": {"py_limited_api": "cp311"}})
