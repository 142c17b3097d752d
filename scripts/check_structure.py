"""Checks the shape of the source. The argument is a build folder, for its object files."""
import collections
import graphlib
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

import public_api

# A folder includes only those in rows below its own. Inside a folder with subfolders the same
# holds, and "." is the place of the files that lie beside them.
LAYERS = {
    ".": [
        "cli", "study", "schedule queue", "capacity goodput cxl", "import faults shm",
        "fleet wiring", "input solve report", "text stats", "base"],
    "capacity": [
        "check consolidate", "buy", "moves", "roll script", "fit", "scenario", "market",
        "rows scheduler", "search", "repair", "bound"],
    "cxl": [
        ".", "search", "cost probe", "racks pooling traffic", "topology trace", "hardware",
        "request"],
    "study": ["sections", "."],
    "fleet": ["draft release growth jobs", "."],
    "goodput": ["report", "."],
    "import": [".", "history", "dumps resize", "jobs", "kube slurm", "csv"],
    "import/kube/devices": [".", "cel"],
    "import/kube": [".", "pods", "admission", "storage devices nodes", "records"], }
MOST_FILES_IN_A_FOLDER = 32
SOURCE = pathlib.Path("src")
TYPE_NAME = re.compile(r"^(?:\}|typedef [^(){}\n]*(?:\([^)\n]*\))?) ([A-Z]\w*);", re.MULTILINE)


def is_above(user: pathlib.PurePath, used: pathlib.PurePath) -> bool:
    """Whether a file of the first folder may include one of the second."""
    parent = pathlib.PurePath(".")
    for own, other in zip((*user.parts, "."), (*used.parts, ".")):
        if own != other:
            depth = {name: row for row, names in enumerate(LAYERS[str(parent)])
                     for name in names.split()}
            return depth[own] < depth[other]
        parent /= own
    return True


def upward_includes(files: list[pathlib.Path]) -> Iterator[str]:
    for path in files:
        for used in re.findall(r'^#include "([\w/]+)/\w+\.h"', path.read_text(), re.MULTILINE):
            if not is_above(path.parent.relative_to(SOURCE), pathlib.PurePath(used)):
                yield f"{path}: it may not include {used}/"


def crowded_folders(files: list[pathlib.Path]) -> Iterator[str]:
    for folder, count in collections.Counter(path.parent for path in files).items():
        if count > MOST_FILES_IN_A_FOLDER:
            yield f"{folder}: it has {count} files; split it"


def shared_type_names(files: list[pathlib.Path]) -> Iterator[str]:
    homes = collections.defaultdict(set)
    for path in files:
        for name in TYPE_NAME.findall(path.read_text()):
            homes[name].add(str(path))
    for name, paths in homes.items():
        if len(paths) > 1:
            yield f"the type {name} is defined in {' and '.join(sorted(paths))}"


def circles(files: list[pathlib.Path], build: pathlib.Path) -> Iterator[str]:
    """Files of the library that call one another."""
    objects = {str(build / "CMakeFiles/objects.dir" / f"{path}.o"): str(path) for path in files
               if path.suffix != ".h" and "cli" not in path.parts}
    listing = subprocess.run(["nm", "--portability", "--print-file-name", "--extern-only",
                              *objects], check=True, capture_output=True, text=True).stdout
    symbols = [(objects[place.rstrip(":")], name, kind)
               for place, name, kind, *_ in map(str.split, listing.splitlines())]
    home = {name: path for path, name, kind in symbols if kind != "U"}
    uses = collections.defaultdict(set)
    for path, name, kind in symbols:
        if kind == "U" and name in home:
            uses[path].add(home[name])
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1]
            uses[circle[1]].remove(circle[0])
            yield "a circle: " + " is used by ".join(circle)


def unused_functions() -> Iterator[str]:
    users = [*pathlib.Path("tests").rglob("*.[ch]"), *pathlib.Path("examples").glob("*.c")]
    used = set(re.findall(r"\w+", public_api.code_of(users)))
    for name in public_api.functions(pathlib.Path("include")):
        if name not in used:
            yield f"{name} is public, but no test or example uses it"


def main() -> int:
    files = sorted(SOURCE.rglob("*.[ch]"))
    faults = [*upward_includes(files), *crowded_folders(files), *shared_type_names(files),
              *circles(files, pathlib.Path(sys.argv[1])), *unused_functions()]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
