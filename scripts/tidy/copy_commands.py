"""Copies a build's compile commands for clang-tidy, into its folder `tidy`.

Usage: copy_commands.py FOLDER. It also lists the sources there, in the file `sources`, and
what each is compiled to in `objects`.
"""

import json
import re
import sys
from pathlib import Path

CHANGES = [
    (r" -fpch-preprocess| -include toolkit\.h", ""),  # clang cannot read gcc's precompiled headers
    (r" -fno-var-tracking", ""),
    (r" -O[1-3]\b", ""),  # the C library's headers then define fewer functions
    (r"-D_X86INTRIN_H_INCLUDED", "-D__X86INTRIN_H"),  # clang's name for that guard
]


def main():
    build = Path(sys.argv[1])
    # clang-tidy would check a file once for each test that has it.
    entries = {e["file"]: e for e in json.loads((build / "compile_commands.json").read_text())}
    for entry in entries.values():
        for pattern, replacement in CHANGES:
            entry["command"] = re.sub(pattern, replacement, entry["command"])
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(list(entries.values())))
    (build / "tidy/sources").write_text("".join(f"{f.removeprefix('../')}\n" for f in entries))
    (build / "tidy/objects").write_text("".join(f"{e['output']}\n" for e in entries.values()))


main()
