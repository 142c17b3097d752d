"""Fails if a source folder includes one that is not below it."""
import pathlib
import re
import sys

LAYERS = [
    ["base"],
    ["input", "solve", "report"],
    ["fleet", "wiring"],
    ["import", "faults", "shm"],
    ["capacity", "goodput", "cxl"],
    ["schedule", "plan"],
    ["cli"],
]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def main() -> int:
    faults = []
    for path in sorted(pathlib.Path("src").glob("*/*.[ch]")):
        own = path.parent.name
        for used in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
            if used != own and LEVEL[used] >= LEVEL[own]:
                faults.append(f"{path}: {own}/ may not include {used}/")
    print("\n".join(faults), end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
