"""The folders are those of docs/architecture.md, and each includes only what its row allows."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from command_case import ROOT

TABLE = """| `src/low` | the bottom | |
| `src/middle` | with `inner/` | low |
| `src/high` | the top | middle |
"""
SOUND_TREE = {"docs/architecture.md": TABLE, "src/low/a.h": "#include <stdio.h>\n",
              "src/middle/inner/b.h": '#include "low/a.h"\n',
              "src/high/c.h": '#include "low/a.h"\n#include "middle/inner/b.h"\n'}


class FoldersTest(unittest.TestCase):
    def expect(self, root, fault=""):
        check = subprocess.run([sys.executable, "-B", ROOT / "tools/check_includes.py", root],
                               stdout=subprocess.PIPE, text=True)
        self.assertEqual((check.stdout.strip(), check.returncode), (fault, 1 if fault else 0))

    def test_our_tree_has_no_fault(self):
        self.expect(ROOT)

    def test_each_kind_of_fault_is_found(self):
        document = "docs/architecture.md"
        for name, text, fault in [
            (document, TABLE, ""),
            ("src/low/d.c", '\n# include "high/c.h"', "src/low/d.c:2: src/low may not include src/high"),
            ("src/low/d.c", '#include "../high/c.h"', "src/low/d.c:1: src/low may not include src/high"),
            ("src/new/d.c", "", f"{document}: src/new has no row"),
            ("src/low/new/d.c", "", f"{document}: the row of src/low does not mention new/"),
            (document, TABLE + "| `tools/old` | gone | low |\n", f"{document}: tools/old has no source"),
            (document, TABLE.replace("| low |", "| high |"),
             f"{document}: src/middle names src/high, which is not above it"),
        ]:
            with self.subTest(fault), tempfile.TemporaryDirectory() as root:
                for path, contents in {**SOUND_TREE, name: text}.items():
                    Path(root, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(root, path).write_text(contents)
                self.expect(root, fault)
