"""Both libraries offer exactly the functions that the headers declare."""
import re
import subprocess
import unittest

from command_case import BUILD, ROOT

HEADERS = "".join(path.read_text() for path in ROOT.glob("include/*.h"))
DECLARED = set(re.findall(r"^\w.*\b(ose_\w+)\(", HEADERS, re.M))


class LibraryTest(unittest.TestCase):
    def test_just_the_declared_names_are_exported(self):
        self.assertIn("ose_module_load", DECLARED)
        for library, table in ("libosecpu.a", "--extern-only"), ("libosecpu.so", "--dynamic"):
            with self.subTest(library):
                listing = subprocess.check_output(["nm", "--defined-only", table, BUILD / library], text=True)
                # A name with a dot, or two underscores first, is the compiler's, and no C program's.
                self.assertEqual(set(re.findall(r"^\w+ \w (?!__)(\w+)$", listing, re.M)), DECLARED)
