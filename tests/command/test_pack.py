"""`build --pack`, `-b` and the listing of packed files, as a user meets them."""
import hashlib
import json
import re

from command_case import PATIENCE, ROOT, CommandCase

TESTS = ROOT / "tests"
PROGRAM = "for (R00 = 0; R00 != 3; R00++) { api_putStringDec('line \\1 of three\\n', R00, 1, 0); }"
OUTPUT = b"line 0 of three\nline 1 of three\nline 2 of three\n"


class PackTest(CommandCase):
    def build(self, source, *options, name="p.ose", errors=r"\Z"):
        self.expect(["build", *options, str(source), "-o", name], errors=errors)
        return self.read(name)

    def test_the_smallest_form_is_written(self):
        process = self.start("build", "--pack", "--stats", self.source(PROGRAM), "-o", "p.ose")
        report = process.communicate(timeout=PATIENCE)[1].decode()
        sizes = {name: int(size) for name, size in re.findall(r"(?m)^(\S+): (\d+) bytes", report)}
        self.assertEqual(list(sizes), ["back-end", "packed", "tek5", "modelled"])
        self.assertIn(f"modelled: {min(sizes.values())} bytes (written)", report)
        self.assertEqual((self.folder / "p.ose").stat().st_size, min(sizes.values()))
        self.expect(["p.ose"], output=OUTPUT)

    def test_packing_is_deterministic_and_never_grows_a_file(self):
        first = self.build(self.source(PROGRAM), "--pack")
        self.assertEqual(self.build("p.ask", "--pack", name="again.ose"), first)
        self.assertLessEqual(len(self.build("p.ose", "--pack", name="twice.ose")), len(first))

    def test_upstream_gets_only_its_own_forms(self):
        self.build(self.source(PROGRAM), "--pack")
        self.assertGreaterEqual(self.build("p.ose", "--pack=upstream", name="u.ose")[2], 0x10)
        self.expect(["u.ose"], output=OUTPUT)
        frees = self.source("api_malloc(P01, T_UINT8, 1); api_mfree(P01, T_UINT8, 1);")
        self.assertIn(self.build(frees, "--pack=upstream")[2], (0, 2))

    def test_what_upstream_cannot_load_is_named(self):
        labels = "".join(f"LB(1, {n}); PLIMM(P01, {n});" for n in range(4097))
        for body, cause in (("FSQRT(64, F00, F01);", "it has no instruction FSQRT"),
                            ("DIV(64, R00, R00, R00);", "it has no DIV at a width of 64"),
                            (f"GLOBALLABELS(4097); {labels}", "it allows 4096 labels")):
            self.expect(["build", "--pack=upstream", self.source(body), "-o", "p.ose"], 65,
                        errors=f"p.ask: error: upstream cannot load this program: {cause}")
            self.assertFalse((self.folder / "p.ose").exists())
        self.expect(["build", "--pack=small", "p.ask", "-o", "p.ose"], 64,
                    errors=".*the only choice is upstream")

    def test_a_program_and_its_library_still_link_once_packed(self):
        self.source("Int32s total = 100; export Int32s add(Int32s n) { return total += n; }", "lib.ask")
        self.source("import Int32s add(Int32s n);"
                    'for (Int32s i = 1; i < 4; i++) api_printf("%d ", add(i) + i);')
        for name in "p", "lib":
            self.assertLess(len(self.build(f"{name}.ask", "--pack", name=f"{name}.ose")),
                            len(self.build(f"{name}.ask", name="plain.ose")))
        self.expect(["--link", "lib.ose", "p.ose"], output=b"102 105 109 \n")

    def test_data_that_does_not_fill_whole_bytes(self):
        self.build(self.source("PLIMM(P01, t); for (R00 = 0; R00 != 3; R00++) {"
                               "PALMEM0(32, R01, T_UINT4, P01, R00); api_putStringDec('\\1', R01, 3, 0); }"
                               "api_end(); t: DATA(T_UINT4, 9, 15, 2);"), "--pack")
        self.expect(["p.ose"], output=b"  9 15  2\n")

    def test_a_pixel_loop_keeps_its_mode(self):
        for mode in 0, 2, 3:
            self.build(self.source("api_openWin(8, 8); for (R02 = 0; R02 != 8; R02++) {"
                                   "for (R01 = 0; R01 != 8; R01++) {"
                                   f"R00 = R01 ^ R02; api_drawPoint({mode}, R00, R01, R02); }} }}"), "--pack")
            for name in "p.ask", "p.ose":
                self.expect(["--frame", f"{name}.ppm", name])
            self.assertEqual(self.read("p.ose.ppm"), self.read("p.ask.ppm"))

    def test_b_writes_the_expansion_in_whole_bytes(self):
        (self.folder / "p.ose").write_bytes(bytes.fromhex("05E2 2120"))
        self.expect(["-b", "p.ose", "out.ose"], output=b"")
        self.assertEqual(self.read("out.ose"),
                         bytes.fromhex("05E200 F2 F78800000001 82 F78800000020"))
        self.expect(["-b", "p.ose"], 64, errors=".*-b needs two files")

    def test_a_listing_has_the_nibbles_and_assembles_back(self):
        (self.folder / "p.ose").write_bytes(bytes.fromhex("05E2 46979D0514"))
        listing = self.expect(["dis", "p.ose"]).decode()
        self.assertEqual(re.findall(r"// (.*)", listing),
                         ["46979D0 (7 nibbles)", "514[0] (3 nibbles)", "implied (0 nibbles)"])
        (self.folder / "listed.ask").write_text(listing)
        self.assertEqual(self.build("listed.ask", name="a.ose"), self.build("p.ose", name="b.ose"))

    def test_held_out_programs_beat_upstream_by_a_fifth(self):
        trained = (ROOT / "tools/train/programs.txt").read_text()
        ratios = []
        for packed in sorted(TESTS.glob("conformance/*.packed.ose"))[::3]:
            source = packed.with_name(packed.name.replace(".packed.ose", ".ask"))
            self.assertNotIn(source.name, trained)
            ratios.append(len(self.build(source, "--pack")) / packed.stat().st_size)
        self.assertLessEqual(max(ratios), 1)
        self.assertLessEqual(sum(ratios) / len(ratios), 0.8)

    def test_stored_files_still_mean_the_same(self):
        """These were written when the modelled container was frozen. Never make them again."""
        stored = json.loads((TESTS / "formats/expansions.json").read_text())
        self.assertEqual(sorted(stored), sorted(path.name for path in TESTS.glob("formats/*.ose")))
        for name, digest in stored.items():
            self.expect(["-b", str(TESTS / "formats" / name), "out.ose"])
            self.assertEqual(hashlib.sha256(self.read("out.ose")).hexdigest(), digest, name)
