"""The compiled kernel. Everything else about the package is in pyproject.toml."""

import sys
import sysconfig
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel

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
LIMITED_API = not sysconfig.get_config_var("Py_GIL_DISABLED")  # a free-threaded Python has none

kernel = Extension(
    "fitline.moments._kernel",
    sorted(glob("src/fitline/moments/c/*.c")),
    depends=glob("src/fitline/moments/c/*.h"),
    extra_compile_args=MSVC_FLAGS if WINDOWS else GCC_FLAGS,
    # CFLAGS reach the linker too, where fast-math adds code that flushes subnormals in the whole process.
    extra_link_args=[] if WINDOWS else GCC_FLAGS,
    libraries=[] if WINDOWS else ["m"],
    define_macros=[] if LIMITED_API else [("Py_GIL_DISABLED", "1")],
    py_limited_api=LIMITED_API,
    optional=True,  # without a compiler, moments/twin.py takes its place
)


class Wheel(bdist_wheel):
    """A wheel whose kernel could not be built is pure Python, and is tagged so."""

    def run(self) -> None:
        self.run_command("build")
        if not Path(self.get_finalized_command("build_ext").get_ext_fullpath(kernel.name)).exists():
            self.distribution.ext_modules = []
            self.root_is_pure = True
        super().run()


if __name__ == "__main__":
    setup(
        ext_modules=[kernel],
        cmdclass={"bdist_wheel": Wheel},
        options={"bdist_wheel": {"py_limited_api": "cp311"}} if LIMITED_API else {},
    )
