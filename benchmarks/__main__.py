"""Measure fitline beside its peers: python -m benchmarks
[arrays|groups|many|digits|coverage|quantiles|ranks|both_axes|segments|part|files|cluster]...
"""

import os
import platform
import subprocess
import sys
from importlib.metadata import version

from fitline.moments.kernel import kernel_name

PARTS = [
    "arrays",
    "groups",
    "many",
    "digits",
    "coverage",
    "quantiles",
    "ranks",
    "both_axes",
    "segments",
    "part",
    "files",
    "cluster",
]
PACKAGES = ["numpy", "scipy", "polars", "duckdb", "pandas", "scikit-learn", "statsmodels", "dask", "xarray"]

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    print(f"fitline ({kernel_name()}), Python {platform.python_version()}, {os.cpu_count()} cores")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        # A process each, so that no part's memory counts against the next.
        subprocess.run([sys.executable, "-c", f"from benchmarks.{part} import run; run()"], check=True)
