"""Prints, as constraints for pip, the lowest version of each library that pyproject.toml allows its users."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for needed in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dask"]):
    [lowest] = (bound.version for bound in needed.specifier if bound.operator == ">=")
    print(f"{needed.name}=={lowest}")
