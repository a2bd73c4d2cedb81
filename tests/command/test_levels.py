"""What each safety level checks, and what level 1 reports."""
import re

from command_case import ENGINES, CommandCase


class LevelCase(CommandCase):
    def at_level(self, level, body, status=0, output=b"", errors=r"\Z"):
        """The first line of the body is line 2."""
        for engine in ENGINES:
            with self.subTest(engine=engine, level=level, body=body):
                self.expect(["--engine", engine, "--level", str(level), self.source(body)],
                            status, output, errors)

    def reports(self, lines, status, report, output=b""):
        """Standard error must be just `report`, in which a number alone stands for that line's quotation."""
        quoted = (f"{part:5} | {lines[part - 2]}" if isinstance(part, int) else part for part in report)
        self.at_level(1, "\n".join(lines), status, output, re.escape("\n".join(quoted)) + r"\n\Z")


class LevelOne(LevelCase):
    def test_a_pointer_traps_where_it_strays(self):
        for distance, words in [(13, "3 elements past the end"), (-1, "1 element before the start")]:
            lines = ["api_malloc(P01, T_SINT32, 10);", "R00 = 10; PADD(32, P02, T_SINT32, P01, R00);",
                     f"R00 = {distance}; PADD(32, P02, T_SINT32, P01, R00);"]
            self.at_level(2, "\n".join(lines))
            self.reports(lines, 70, [
                f"p.ask:4: trap: out-of-bounds: a pointer moves to index {distance}, {words} of "
                "an array of 10 T_SINT32", 4, "the array, T_SINT32[10], was allocated at p.ask:2", 2])

    def test_a_use_after_free_names_both_places_though_the_slot_was_reused(self):
        lines = ["CALL(make); CALL(drop);",
                 "for (R00 = 0; R00 < 5000; R00++) { api_malloc(P22, T_UINT8, 4); "
                 "api_mfree(P22, T_UINT8, 4); }",
                 "CALL(use); api_end();",
                 "beginFunc(make); api_malloc_initInt(P21, T_UINT8, 4, 0); endFunc();",
                 "beginFunc(drop); api_mfree(P21, T_UINT8, 4); endFunc();",
                 "beginFunc(use); R00 = 2; PALMEM0(32, R30, T_UINT8, P21, R00); endFunc();"]
        self.reports(lines, 70, [
            "p.ask:7: trap: dead-pointer: index 2 is in an array of T_UINT8 that has been freed", 7,
            "  in use, called from p.ask:4", "the array, T_UINT8[4], was allocated in make at p.ask:5", 5,
            "and freed in drop at p.ask:6", 6])

    def test_each_mistake_with_an_array_says_where_it_came_from(self):
        allocated = r"the array, T_UINT8\[4\], was allocated at p.ask:2\n"
        freed = allocated + r".*and freed at p.ask:3\n"
        heap, free = "api_malloc(P01, T_UINT8, 4);\n", "api_mfree(P01, T_UINT8, 4);\n"
        load = "LMEM0(32, R00, T_UINT8, P01);"
        past = "R00 = 4; PASMEM0(32, R00, T_UINT8, P01, R00);"
        for body, kind, origin in [
            (heap + load, "uninitialised", allocated),
            (heap + past, "out-of-bounds", allocated),
            (heap + "LMEM0(32, R00, T_SINT32, P01);", "type-mismatch", allocated),
            (heap + "api_mfree(P01, T_UINT8, 5);", "bad-free", allocated),
            (heap + free + free, "dead-pointer", freed),
            (heap + free + "SMEM0(32, R00, T_UINT8, P01);", "dead-pointer", freed),
            (heap + free + 'api_printf("%s", P01);', "dead-pointer", freed),
            ("R00 = T_UINT8; R01 = 4; TALLOC(32, 32, P01, R00, R01);\nTFREE(32, 32, P3F, R00, R01);\n" + load,
             "dead-pointer", freed.replace("array", "stack array")),
            (past + "\nDAT_SA(table, T_UINT8, 4); DB(1, 2, 3, 4); DAT_END();", "out-of-bounds",
             "the array is the data block at p.ask:3\n"),
            (heap + "R00 = 2; PVIEW(32, P02, T_UINT8, P01, R00, 1);\nSMEM0(32, R00, T_UINT8, P02);",
             "bad-access",
             r"the view, T_UINT8\[2\], was made at p.ask:3\n.*" + allocated),
            (heap + "R00 = 2; PVIEW(32, P02, T_UINT8, P01, R00, 0);" + free + "SMEM0(32, R00, T_UINT8, P02);",
             "dead-pointer", "the view, .*" + freed),
        ]:
            self.at_level(1, body, 70, b"", rf"p.ask:\d: trap: {kind}: .*\n{origin}")

    def test_a_view_has_its_own_bounds(self):
        view = "api_malloc(P01, T_UINT8, 9); R00 = 4; PVIEW(32, P02, T_UINT8, P01, R00, 0);"
        self.at_level(1, view + "PADD(32, P03, T_UINT8, P02, R00);\n"
                      "R00 = 5; PADD(32, P03, T_UINT8, P02, R00);", 70,
                      b"", "p.ask:3: trap: out-of-bounds: a pointer moves to index 5, 1 element past the end")

    def test_leaks_are_listed_once_for_each_place(self):
        lines = ["api_malloc(P01, T_SINT16, 5); api_malloc(P02, T_UINT8, 1); api_mfree(P02, T_UINT8, 1);",
                 "for (R00 = 1; R00 <= 200; R00++) { api_malloc(P02, T_SINT32, R00); }",
                 'api_mfree(P02, T_SINT32, 200); api_putString("end"); api_exit(3);']
        self.reports(lines, 3, [
            "p.ask:2: warning: leak: 1 array allocated here was never freed, 10 bytes in all", 2,
            "p.ask:3: warning: leak: 199 arrays allocated here were never freed, 79600 bytes in all", 3],
            b"end\n")
        self.at_level(2, "\n".join(lines), 3, b"end\n")

    def test_records_count_against_the_memory_limit(self):
        source = self.source('for (;;) { Int8u *p = malloc(1); api_printf("."); }')
        for level, size in (("2", 66), ("1", 66 + 64)):
            printed = self.expect(["--level", level, "--max-memory", "1M", source], 70,
                                  errors="p.ask:2: trap: .* would pass the memory limit")
            self.assertAlmostEqual(len(printed), 2 ** 20 / size, delta=3)
        self.expect(["--level", "1", "--max-memory", "1K",
                     self.source("for (Int32s i = 0; i < 9999; i++) { Int8u *p = malloc(1); free(p); }")])

    def test_the_forget_prefix_excuses_a_leak_and_writes_nothing(self):
        body = "R00 = T_UINT8; R01 = 4; PREFIX(2); MALLOC(32, 32, P01, R00, R01);"
        self.at_level(1, body)
        self.at_level(2, body + "LMEM0(32, R00, T_UINT8, P01);", 70, b"", "p.ask:2: trap: uninitialised")

    def test_wraps_are_listed_once_for_each_place(self):
        lines = ["R01 = 2147483647; R02 = -2; R03 = 3;", "for (R00 = 0; R00 < 9; R00++) {",
                 "R04 = R00 + R01;", "R05 = R02 - R01;", "R06 = R01 * R03;", "R07 = R03 << 30;",
                 "PREFIX(0); ADD(32, R08, R01, R01);", "}",
                 'api_printf("%d", R04);']
        self.reports(lines, 0, [
            "p.ask:5: warning: wrap-around: -2 - 2147483647 is -2147483649, which wraps to 2147483647", 5,
            "p.ask:6: warning: wrap-around: 2147483647 * 3 is 6442450941, which wraps to 2147483645", 6,
            "p.ask:7: warning: wrap-around: 3 << 30 is 3221225472, which wraps to -1073741824", 7,
            "p.ask:4: warning: wrap-around: 1 + 2147483647 is 2147483648, which wraps to -2147483648", 4],
            b"-2147483641\n")

    def test_arithmetic_inside_wrap_is_not_listed(self):
        self.at_level(1, "Int32s most = 2147483647, h = wrap(most * 31 + most); R01 = R02 = most;"
                      "R03 = wrap(R01 * 4 - (R01 << 3)); wrap(R01++); wrap(R02 += R02); wrap(++most);"
                      'api_printf("%d %d %d %d %d", h, R03, R01, R02, wrap(-most));',
                      0, b"-32 4 -2147483648 -2 -2147483648\n")

    def test_many_places_that_wrap_are_each_listed(self):
        body = "R01 = 2147483647; for (R00 = 1; R00 < 3; R00++) {\n" + "R02 = R01 + R00;\n" * 300 + "}"
        self.at_level(1, body,
                      errors="".join(rf"p.ask:{line}: warning: [^\n]*\n[^\n]*\n" for line in range(3, 303)) +
                      r"\Z")

    def test_only_a_module_at_level_one_is_reported(self):
        mistakes = "api_malloc(P01, T_UINT8, 2); R00 = 2147483647; R00++;"
        self.source(f'IMPORT(f, "f", ":"); CALL(f); {mistakes}', "main.ask")
        self.source(f'EXPORT(f, "f", ":"); beginFunc(f); {mistakes} endFunc();', "lib.ask")
        for engine in ENGINES:
            for own, library, name in [("1", "2", "main"), ("2", "1", "lib")]:
                self.expect(["--engine", engine, "--level", own, "--link", f"lib.ask:{library}", "main.ask"],
                            0, b"",
                            rf"{name}.ask:2: warning: wrap[^\n]*\n[^\n]*\n"
                            rf"{name}.ask:2: warning: leak[^\n]*\n[^\n]*\n\Z")


class TrustedLevels(LevelCase):
    def test_harmless_mistakes_go_unchecked(self):
        for body, kind in [
            ("api_malloc(P01, T_SINT32, 4); LMEM0(32, R00, T_SINT32, P01);", "uninitialised"),
            ("api_malloc(P01, T_F64, 4); FLMEM0(64, F00, T_F64, P01);", "uninitialised"),
            ("api_malloc(P01, T_UINT8, 4); R00 = 300; SMEM0(32, R00, T_UINT8, P01);", "range-overflow"),
            ("LIMM(8, R00, 100); ADD(8, R00, R00, R00);", "range-overflow"),
            ("LIMM(8, R00, 100); R00 += 1;", "bad-width"),
            ("R00 = 1000; R01 = -1000; CMPL(32, 8, R00, R00, R01);", "bad-width"),
            ("CNVIF(32, 32, F00, R00); FADD(64, F00, F00, F00);", "bad-width"),
        ]:
            self.at_level(2, body, 70, b"", f"p.ask:2: trap: {kind}")
            for level in (3, 4, 5):
                self.at_level(level, body)

    def test_an_unwritten_element_is_zero_even_in_memory_that_was_used(self):
        for level in (3, 4, 5):
            self.at_level(level, "api_malloc_initInt(P01, T_SINT32, 4, 7); api_mfree(P01, T_SINT32, 4);"
                          'api_malloc(P01, T_SINT32, 4); LMEM0(32, R00, T_SINT32, P01);'
                          'api_printf("%d", R00);',
                          output=b"0\n")

    def test_the_explicit_check_runs_up_to_level_three(self):
        array = "api_malloc(P01, T_UINT8, 4); R00 = 4; PCHK(32, T_UINT8, P01, R00);\n"
        for body, kind in [("R00 = 5; PCHK(32, T_UINT8, P01, R00);", "out-of-bounds"),
                           ("PCHK(32, T_SINT8, P01, R00);", "type-mismatch"),
                           ("api_mfree(P01, T_UINT8, 4); PCHK(32, T_UINT8, P01, R00);", "dead-pointer")]:
            for level in (1, 2, 3):
                self.at_level(level, array + body, 70, b"", f"p.ask:3: trap: {kind}")
            for level in (4, 5):
                self.at_level(level, array + body)
