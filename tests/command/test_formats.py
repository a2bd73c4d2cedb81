"""A stored file of each format still runs. test_snapshots.py resumes another, and test_pack.py has more."""
from command_case import ENGINES, ROOT, CommandCase

SAMPLES = ROOT / "tests/formats/samples"
SQUARES = b" 1, 4, 9,16,25, squares and more squares\n"

# The name, how the file starts, and what it prints.
PROGRAMS = [
    ("squares-back-end.ose", "05e200", SQUARES),
    ("squares-aligned.ose", "05e200 fcfe", SQUARES),
    ("squares-packed.ose", "05e246", SQUARES),
    ("squares-upx.ose", "05e201", SQUARES),
    ("squares-tek5-stk.ose", "05e202 80e2e1 01", SQUARES),
    ("squares-tek5-z1.ose", "05e202 81", SQUARES),
    ("squares-tek5-z2.ose", "05e202 80e2e1 09", SQUARES),
    ("squares-nested.ose", "05e201 e02bffff 02", SQUARES),
    ("squares-modelled.ose", "05e203", SQUARES),
    ("rev1-back-end.ose", "05e100", b"-14\n12\n"),
    ("rev1-front-end.ose", "05e160", b"ababab\n"),
    ("rev1-tek5.ose", "05e1f0", b"-14\n12\n"),
]


class StoredSamples(CommandCase):
    def test_each_form_of_program_file(self):
        for name, start, printed in PROGRAMS:
            self.assertTrue((SAMPLES / name).read_bytes().startswith(bytes.fromhex(start)), name)
            for engine in ENGINES:
                with self.subTest(name, engine=engine):
                    self.expect(["--engine", engine, str(SAMPLES / name)], output=printed)

    def test_modules_that_import_and_export(self):
        for engine in ENGINES:
            self.expect(["--engine", engine, "--link", SAMPLES / "exports.ose", SAMPLES / "imports.ose"],
                        output=b"The library tried to write.\nThe first 4 numbers add up to 20.\n")

    def test_a_snapshot_at_level_1_inside_a_library(self):
        for engine in ENGINES:
            self.expect(["resume", "--engine", engine, SAMPLES / "linked.snap"], output=b"42\n",
                        errors="linked.ask:5: warning: leak: 1 array")
