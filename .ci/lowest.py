"""Print pip constraints that hold each dependency at its declared lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [each for extra in ("sklearn", "dask", "xarray") for each in project["optional-dependencies"][extra]]
for requirement in project["dependencies"] + extras:
    print("{}=={}".format(*re.match(r"([\w-]+).*?>=([\d.]+)", requirement).groups()))
print("pandas==2.2.3", "pyparsing==3.2.3", sep="\n")  # of the same age as those
