"""The hot loops in use: those in c/, or their twin in NumPy where there was no compiler or is no FMA."""

from types import ModuleType

from fitline.moments import twin

loops: ModuleType
try:
    from fitline.moments import _kernel

    loops = _kernel
except ImportError:
    loops = twin


def is_compiled() -> bool:
    return loops is not twin


def kernel_name() -> str:
    return "compiled kernel" if is_compiled() else "NumPy twin"
