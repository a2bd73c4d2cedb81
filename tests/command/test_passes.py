"""What each of the JIT's passes does to the listing, that switching it off undoes it, and what must stay."""
import itertools
import math
import re

from command_case import ROOT, CommandCase

HEADER = (ROOT / "include/osecpu_tools.h").read_text()
PASSES = {name: 1 << int(bit) for name, bit in re.findall(r"OSE_PASS_(\w+) = 1 << (\d+)", HEADER)}

# n, m and the arrays' lengths are unknown to the compiler.
START = """Int32s n:R00, m:R01, i:R02, j:R03, x:R04, sum:R05; VPtr a:P05, b:P06;
api_rand(n, 1000); api_rand(m, 1000); api_malloc(a, T_SINT32, n); api_malloc(b, T_SINT32, m);
"""
END = "\napi_exit(sum);\n"
LOAD = "PALMEM0(32, x, T_SINT32, a, {}); sum += x;"
COUNTED = "for (i = 0; i != m; i++) {{ {} }}"
TABLE = "DAT_SA(table, T_UINT8, 8); DB(1, 2, 3, 4, 5, 6, 7, 8); DAT_END(); PLIMM(b, table);"


class Passes(CommandCase):
    def listing(self, body, *options, after="", stage="ir"):
        name = self.source(START + body + END + after)
        return self.expect(["dis", "--stage", stage, *options, name]).decode()

    def hot_loops(self, body, *options, after=""):
        """The instructions of the blocks that are in a loop and not cold."""
        blocks = re.split(r"(?m)^  (?=b\d+:)", self.listing(body, *options, after=after))
        loops = "".join(block for block in blocks if re.match(r"b\d+:.*in loop b\d+\n", block))
        self.assertNotEqual(loops, "")
        return loops

    def expect_removed(self, name, pattern, body, read=None, **more):
        read = read or self.listing
        self.assertNotRegex(read(body, **more), pattern)
        self.assertRegex(read(body, "--passes-off", str(PASSES[name]), **more), pattern)

    def test_small_functions_are_inlined(self):
        self.expect_removed("INLINE", r"\bcall\b", COUNTED.format("R30 = i; CALL(twice); sum += R30;"),
                            after="beginFunc(twice); R30 += R30; endFunc();")

    def test_the_label_of_a_callback_stays_in_a_register(self):
        functions = """Int32s twice(Int32s v) { return v + v; } Int32s cube(Int32s v) { return v * v * v; }
            Int32s apply(Int32s f(Int32s), Int32s v) { return f(v); }"""
        self.expect_removed("LOADS", r"load\.32 machine", "sum = apply(twice, n) + apply(cube, m);",
                            after=functions)

    def test_a_choice_by_two_tests_needs_no_branch(self):
        for choice in ("x >= 97 && x <= 122 ? x - 32 : x", "x < 5 || x > m ? n : x"):
            loop = self.hot_loops(COUNTED.format(f"x = i * n; sum += {choice};"))
            self.assertEqual(loop.count("branch."), 1)

    def test_a_store_that_may_be_overwritten_at_once_is_made_once(self):
        store = "PASMEM0(32, x, T_SINT32, a, i);"
        loop = self.hot_loops(COUNTED.format(f"x = i * n; {store} if (x >= m) {{ x -= m; {store} }}"))
        self.assertEqual((loop.count("store."), loop.count("branch.")), (1, 1))

    def test_a_store_in_both_arms_is_checked_before_the_loop_and_made_once(self):
        store = "PASMEM0(32, {}, T_SINT32, a, i);"
        body = f"if (i > n) {{ {store.format('n')} }} else {{ {store.format('m')} }}"
        loop = self.hot_loops(COUNTED.format(body))
        self.assertEqual((loop.count("check_"), loop.count("store."), loop.count("branch.")), (0, 1, 1))

    def test_an_arm_that_loads_before_it_stores_does_not_fill(self):
        for test, arms in (("<", "a[i] = 1; else a[i] += 1;"), (">=", "a[i] += 1; else a[i] = 1;")):
            program = self.source(f"Int32s a[99]; for (Int32s i = 0; i < 99; i++) if (i {test} 50) {arms}")
            for passes_off in (0, PASSES["PROVE"]):
                self.expect(["--passes-off", str(passes_off), program], 70,
                            errors=r"p.ask:2: trap: uninitialised: .*\b50\b")

    def test_the_index_of_the_best_so_far_keeps_its_branch(self):
        body = f"{LOAD.format('i')} PALMEM0(32, n, T_SINT32, a, j); if (x < n) {{ j = i; }}"
        self.assertNotIn("select.", self.hot_loops("j = 0;" + COUNTED.format(body) + "sum += j;"))

    def test_a_clamp_needs_no_branch(self):
        body = COUNTED.format("x = i * n; if (x < -200) x = -200; else if (x > 300) x = 300; sum += x;")
        self.assertEqual(self.hot_loops(body).count("branch."), 1)

    def test_the_lesser_or_greater_float_needs_no_branch(self):
        values = [-1.5, 0.0, -0.0, 2.0, math.nan]
        for width, relation, arms in itertools.product((32, 64), "<>", ("a : b", "b : a")):
            name = self.source(f"""static Float{width} v[] = {{-1.5, 0.0, -0.0, 2, 0.0 / 0.0}};
                for (Int32s i = 0; i < 25; i++) {{
                    Float{width} a = v[i / 5], b = v[i % 5];
                    api_printf("%g ", a {relation} b ? {arms});
                }}""")
            chosen = [a if (a < b if relation == "<" else a > b) == (arms == "a : b") else b
                      for a in values for b in values]
            printed = self.expect([name]).decode().replace("-nan", "nan")
            self.assertEqual(printed.split(), [f"{x:g}" for x in chosen])
            self.assertIn(b"select.", self.expect(["dis", "--stage", "ir", name]))

    def test_a_predicate_proves_what_it_tests(self):
        body = COUNTED.format("R30 = i * n; CALL(inside); if (R31 != 0) {"
                              "PALMEM0(32, x, T_UINT8, b, R30); sum += x; }")
        inside = "beginFunc(inside); R31 = R30 >= 0 && R30 < 8; endFunc();"
        self.assertNotIn("check_load", self.hot_loops(TABLE + body, after=inside))

    def test_an_overflow_is_reported_exactly_when_the_result_replaces_an_operand(self):
        y = 2**60 + 1
        for value, exact in (("x + y", 1 + 8 * y), ("y + x", 1 + 8 * y), (f"x + {y}", 1 + 8 * y),
                             ("x - y", 1 - 8 * y), ("x + x", 2**63), ("x * y", y * y)):
            with self.subTest(value):
                self.write(f"x = 1; y = {y} + rand(1); while (true) {{ x = {value} }}", "p.ess")
                self.expect(["p.ess"], 70, errors=f"p.ess:1: trap: range-overflow: {exact} does not fit")

    def test_recovered_functions_keep_no_explicit_frame(self):
        self.expect_removed("FUNCTIONS", "ENTER", "R30 = n; CALL(down); sum = R30;",
                            after="beginFunc(down); if (R30 > 0) { R30--; CALL(down); } endFunc();")

    def test_a_character_needs_no_array(self):
        self.expect_removed("IDIOMS", "talloc", "api_putcharRxx(n);")

    def test_an_element_is_loaded_once_unless_a_store_may_change_it(self):
        load = r"load\.32 v\d+, v"
        twice = f"{LOAD.format('n')} {{}} {LOAD.format('n')}"
        for between, loads in (("", 1), ("PASMEM0(32, x, T_SINT32, b, m);", 1),
                               ("PASMEM0(32, x, T_SINT32, a, m);", 2)):
            with self.subTest(between):
                self.assertEqual(len(re.findall(load, self.listing(twice.format(between)))), loads)

    def test_a_row_is_found_before_the_loop_over_it(self):
        over_row = "PAPLMEM0(P07, T_VPTR, P08, n); PALMEM0(32, x, T_SINT32, P07, i); sum += x;"
        table = "api_malloc(P08, T_VPTR, m);"
        self.expect_removed("LOADS", "resolve|check_", table + COUNTED.format(over_row), self.hot_loops)
        rebinding = COUNTED.format(over_row + "PAPSMEM0(a, T_VPTR, P08, x);")
        self.assertIn("resolve", self.hot_loops(table + rebinding))

    def test_a_length_is_found_before_the_loop_that_it_bounds(self):
        loop = f"for (i = 0;; i++) {{ PLEN(32, j, T_SINT32, a); if (i >= j) break; {LOAD.format('i')} }}"
        self.assertNotRegex(self.hot_loops(loop), "length|guard|check_")

    def test_a_short_inner_loop_is_written_out(self):
        neighbours = COUNTED.format("for (j = -1; j <= 1; j++) { R06 = i + j; " + LOAD.format("R06") + " }")
        self.expect_removed("UNROLL", r"phi -1,", neighbours, self.hot_loops)
        self.assertIn("phi -1,", self.hot_loops(COUNTED.format("for (j = -1; j <= 1; j++) { }")))

    def test_ranges_prove_checks(self):
        for index in ("i = n & 7;", "i = n; if (i < 0) goto out; if (i > 7) goto out;"):
            with self.subTest(index):
                self.expect_removed("PROVE", "check_load",
                                    f"{TABLE} {index} PALMEM0(32, sum, T_UINT8, b, i); LB0(L_out);")

    def test_a_check_one_past_a_known_end_stays(self):
        for index in ("i = n & 8;", "i = n % 8;", "i = n; if (i > 7) goto out;"):
            with self.subTest(index):
                self.assertIn("check_load",
                              self.listing(f"{TABLE} {index} PALMEM0(32, sum, T_UINT8, b, i); LB0(L_out);"))

    def test_a_repeated_check_goes_unless_something_was_freed(self):
        self.assertEqual(self.listing(LOAD.format("m") * 2).count("check_load"), 1)
        freeing = LOAD.format("m") + "api_mfree(b, T_SINT32, m);" + LOAD.format("m")
        self.assertEqual(self.listing(freeing).count("check_load"), 2)

    def test_constant_divisors_become_products(self):
        self.expect_removed("DIVIDE", r"= (div|mod) ", "sum = n / 7 + m % 1000;")

    def test_an_unknown_divisor_is_checked_even_at_level_5(self):
        self.assertRegex(self.listing("sum = n / m;", "--level", "5"), r"guard\.eq v\d+, 0")

    def test_short_branches_become_selects(self):
        self.expect_removed("SELECTS", "branch", "sum = n; if (m > n) { sum = m; }")

    def test_a_branch_round_a_load_stays(self):
        self.assertIn("branch", self.listing("if (m < n) {" + LOAD.format("m") + "}"))

    def test_descriptors_leave_loops(self):
        self.expect_removed("HOIST", "resolve", "for (i = 0; sum < m; i += x) {" + LOAD.format("i") + "}",
                            self.hot_loops)

    def test_a_descriptor_stays_in_a_loop_that_frees(self):
        body = COUNTED.format(LOAD.format("i") + "api_mfree(b, T_SINT32, m);")
        self.assertRegex(self.hot_loops(body), r"(?s)resolve.*check_load")

    def test_counted_loops_lose_their_checks_and_keep_a_checked_copy(self):
        for loop in (COUNTED.format(LOAD.format("i")),
                     COUNTED.format("j = i * 3 + n;" + LOAD.format("j")),
                     COUNTED.format("j = sum & 255;" + LOAD.format("j")),
                     COUNTED.format("PASMEM0(32, i, T_SINT32, a, i);"),
                     COUNTED.format("LMEM0PP(32, x, T_SINT32, a); sum ^= x;"),
                     "for (i = m; i >= 0; i--) {" + LOAD.format("i") + "}",
                     "for (i = 0; i < m; i += n) {" + LOAD.format("i") + "}"):
            with self.subTest(loop):
                self.expect_removed("VERSION", "check_", loop, self.hot_loops)
                self.assertIn("check_", self.listing(loop))

    def test_checks_that_no_range_covers_stay_in_the_loop(self):
        for loop in (COUNTED.format(LOAD.format("x")),
                     COUNTED.format("if (i < n) {" + LOAD.format("i") + "}"),
                     COUNTED.format("j = i * i;" + LOAD.format("j"))):
            with self.subTest(loop):
                self.assertIn("check_load", self.hot_loops(loop))

    def test_only_a_loop_that_is_sure_to_finish_marks_ahead(self):
        store = "PASMEM0(32, i, T_SINT32, a, i);"
        self.assertIn("mark_range", self.listing(COUNTED.format(store)))
        for other in ("if (i == n) break;", LOAD.format("x")):
            with self.subTest(other):
                self.assertNotIn("mark_range", self.listing(COUNTED.format(other + store)))

    def test_fills_and_copies_go_in_bulk(self):
        fill = COUNTED.format("PASMEM0(32, n, T_SINT32, a, i);")
        copy = COUNTED.format("PALMEM0(32, x, T_SINT32, b, i); PASMEM0(32, x, T_SINT32, a, i);")
        for helper, body in (("bulk_fill", fill), ("bulk_copy", copy)):
            with self.subTest(helper):
                self.assertIn(helper, self.listing(body))
                self.assertNotIn(helper, self.listing(body, "--passes-off", str(PASSES["BULK"])))

    def test_products_become_scaled_sums(self):
        self.expect_removed("COMBINE", "= mul ", "sum = n * 9 + m * 31;")

    def test_a_cheap_value_is_computed_where_it_is_used(self):
        body = "j = n + 5; if (m > 3) { api_sleep(0, j); } if (m > 9) { api_sleep(0, j); } sum = n;"
        self.assertEqual(len(re.findall(r"add v\d+, 5", self.listing(body))), 2)
        shared = self.listing(body, "--passes-off", str(PASSES["SPLIT"]))
        self.assertEqual(len(re.findall(r"add v\d+, 5", shared)), 1)

    def test_a_value_that_two_cases_share_is_not_computed_for_the_others(self):
        body = "if (m == 3) { api_sleep(0, n * n); } else if (m == 9) { api_sleep(1, n * n); }"
        self.assertEqual(self.listing(body).count("= mul "), 2)
        self.assertEqual(self.listing(body, "--passes-off", str(PASSES["SPLIT"])).count("= mul "), 1)

    def test_many_cases_make_a_jump_table(self):
        cases = [(value, f"api_sleep(0, {value});") for value in range(5, 45)]
        switch = "switch (n) { " + " ".join(f"case {value}: {work} break;" for value, work in cases) + " }"
        chain = " else ".join(f"if (n == {value}) {{ {work} }}" for value, work in cases)
        for body in (switch, chain):
            self.assertEqual(self.listing(body, stage="native").count("dq L"), 40)
            plain = self.listing(body, "--passes-off", str(PASSES["COMBINE"]), stage="native")
            self.assertNotIn("dq L", plain)

    def test_a_huge_function_is_compiled_in_regions(self):
        self.assertNotIn("region", self.listing(COUNTED.format(LOAD.format("i")) * 20))
        self.assertIn("region 3", self.listing(COUNTED.format(LOAD.format("i")) * 1000))

    def test_an_empty_loop_is_kept(self):
        code = self.listing("for (i = 0; i < 2000000000; i++) { }", stage="native")
        self.assertRegex(code, r"(L\d+):\n +add (\w+), 1\n +cmp \2, 2000000000\n +jl \1\n")

    def test_level_5_has_no_access_checks(self):
        self.assertNotIn("check_", self.listing(COUNTED.format(LOAD.format("x")), "--level", "5"))
