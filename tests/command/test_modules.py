"""Calls between modules: what passes, what is refused, and what a hostile library cannot do."""
import itertools
import re

from command_case import ENGINE_OPTIONS, ENGINES, ROOT, CommandCase

# Each engine, with all of its passes and with none.
WAYS = [[*engine, "--passes-off", off] for engine in ENGINE_OPTIONS for off in ("0", "0xFFFF")]


def function(name, signature, body):
    return f'EXPORT({name}, "{name}", "{signature}"); beginFunc({name}); {body} endFunc();'


def raw_export(name, signature, body):
    """An export with no function around it, whose body can do what a function could not."""
    return f'EXPORT("{name}", "{signature}"); {body}'


def imported(name, signature, macro="IMPORT"):
    return f'{macro}({name}, "{name}", "{signature}");'


def catching(name, signature):
    return imported(name, signature, "IMPORT_CATCHING")


def show(*registers):
    return f'api_printf("{" ".join(["%d"] * len(registers))}\\n", {", ".join(registers)});'


def expect_code(trap):
    """Prints the code of a catching call unless it is this one."""
    return f"R1F = R3B; if (R1F != {trap}) {{ api_printf(\"caught %d\\n\", R1F); }}"


class ModuleCase(CommandCase):
    def linked(self, main, library, status=0, output="", errors=r"\Z", options=(), link="lib.ask"):
        """The first line of each text is line 2 of its file."""
        self.source(main, "main.ask")
        self.source(library, "lib.ask")
        for engine in WAYS:
            with self.subTest(engine=engine):
                self.expect([*engine, *options, "--link", link, "main.ask"], status, output.encode(), errors)


SUM = function("sum", "ip:i", """R00 = R30; R30 = 0; PCHK(32, T_SINT32, P31, R00);
    for (R01 = 0; R01 < R00; R01++) { PALMEM0(32, R02, T_SINT32, P31, R01); R30 += R02; }""")
SQUARES = function("squares", "i:p", """R00 = R30; api_malloc(P31, T_SINT32, R00);
    for (R01 = 0; R01 < R00; R01++) { R02 = R01 * R01; PASMEM0(32, R02, T_SINT32, P31, R01); }""")


class Calls(ModuleCase):
    def test_every_kind_of_value_passes_both_ways(self):
        self.linked(
            imported("turn", "iipff:iipff") + """
            api_malloc_initInt(P31, T_UINT8, 4, 9); LIMM(64, R30, 3); R00 = 40; SHL(64, R30, R30, R00);
            LIMM(8, R31, -5); R00 = 7; CNVIF(64, 32, F30, R00); R00 = 2; CNVIF(32, 32, F31, R00);
            CALL(turn);
            LMEM0(32, R00, T_UINT8, P31); CNVFI(32, 32, R01, F30); CNVFI(32, 64, R02, F31);
            R03 = 40; SAR(64, R04, R31, R03); CP(32, R04, R04); SBXI(32, R05, R30, 8);""" +
            show("R05", "R04", "R00", "R01", "R02"),
            function("turn", "iipff:iipff", """CP(64, R20, R30); CP(8, R30, R31); CP(64, R31, R20);
                FCP(64, 64, F20, F30); FCP(32, 32, F30, F31); FCP(64, 64, F31, F20);"""),
            output="-5 3 9 2 7\n")

    def test_each_mix_of_levels_gives_the_same_result_or_is_refused(self):
        self.source(imported("sum", "ip:i") + imported("squares", "i:p") + """
            R30 = 10; CALL(squares); PCP(P01, P31); R00 = 3; PALMEM0(32, R01, T_SINT32, P01, R00);
            api_malloc_initInt(P02, T_SINT32, 5, R01); PCP(P31, P02); R30 = 5; CALL(sum); R02 = R30;
            PCP(P31, P01); R30 = 10; CALL(sum); R03 = R30;
            api_mfree(P01, T_SINT32, 10); api_mfree(P02, T_SINT32, 5);""" + show("R02", "R03"), "main.ask")
        self.source(SUM + SQUARES, "lib.ask")
        for engine, own, library in itertools.product(ENGINES, range(1, 6), range(1, 6)):
            words = ["--engine", engine, "--level", str(own), "--link", f"lib.ask:{library}", "main.ask"]
            with self.subTest(words=words):
                if max(own, library) == 5 and min(own, library) < 4:
                    self.expect(words, 65, b"",
                                rf"{'main' if own == 5 else 'lib'}.ask: error: level 5 keeps no "
                                rf"records, .* at level {min(own, library)};")
                else:
                    self.expect(words, 0, b"45 285\n")

    def test_a_checked_module_sees_what_a_trusted_one_left_unwritten(self):
        main = imported("half", ":p") + f"""CALL(half); PCP(P01, P31); LMEM0PP(32, R00, T_SINT32, P01);
            {show("R00")} LMEM0(32, R00, T_SINT32, P01);"""
        library = function("half", ":p",
                           "api_malloc(P31, T_SINT32, 2); R00 = 6; SMEM0(32, R00, T_SINT32, P31);")
        for level in (3, 4):
            self.linked(main, library, 70, "6\n", "main.ask:3: trap: uninitialised", link=f"lib.ask:{level}")

    def test_a_checked_library_stays_checked_under_a_trusted_caller(self):
        main = imported("sum", "ip:i") + "api_malloc_initInt(P31, T_SINT32, 4, 1); R30 = 5; CALL(sum);"
        for level in (2, 3):
            self.linked(main, SUM, 70, "", "lib.ask:2: trap: out-of-bounds", ["--level", "4"],
                        f"lib.ask:{level}")

    def test_a_library_keeps_state_in_its_own_data_blocks(self):
        count = "LMEM0(32, R30, T_SINT32, P01); R30++; SMEM0(32, R30, T_SINT32, P01);"
        self.linked(imported("count", ":i") + f"CALL(count); CALL(count); R00 = R30; {count} R01 = R30;" +
                    show("R00", "R01") + "api_end(); DAT_SA(mine, T_SINT32, 1); DDBE(500); DAT_END();",
                    'api_putString("never");' + function("count", ":i", count) +
                    "DAT_SA(mine, T_SINT32, 1); DDBE(10); DAT_END();", output="12 501\n")

    def test_modules_call_each_other_to_a_limit(self):
        def bouncer(name, other):
            return imported(other, "i:i") + function(
                name, "i:i", f"R00 = R30; if (R00 > 0) {{ R30 = R00 - 1; CALL({other}); R30 += R00; }}")

        def main(depth):
            return f"R30 = {depth}; CALL(ping); R00 = R30; {show('R00')} api_end();" + bouncer("ping", "pong")

        library = bouncer("pong", "ping")
        self.linked(main(10000), library, output="50005000\n")
        self.linked(main(10001), library, 70, "",
                    "main.ask:2: trap: stack-overflow: calls between modules nest more than 10000 deep")
        self.linked(main(100), library, 70, "",
                    "main.ask:2: trap: stack-overflow: calls nest more than 100 deep",
                    ["--max-frames", "100"])

    def test_an_import_can_be_called_through_a_pointer_and_from_program_files(self):
        self.source(imported("twice", "i:i") + "PLIMM(P01, twice); R30 = 21; PCALL(P01); R00 = R30;" +
                    show("R00"))
        self.source(function("twice", "i:i", "R30 += R30;"), "lib.ask")
        self.expect(["build", "p.ask", "-o", "p.ose"])
        self.expect(["build", "lib.ask", "-o", "a:b.ose"])
        for engine in WAYS:
            self.expect([*engine, "--link", "a:b.ose", "p.ose"], 0, b"42\n")

    def test_a_report_follows_the_calls_through_the_modules(self):
        """Where functions are not recovered, a heavy call has the line of its IMPORT."""
        self.linked(imported("outer", "i:i") + """
            CALL(start); api_end();
            beginFunc(start); R30 = 0;
            CALL(outer); endFunc();""", """EXPORT(entry, "outer", "i:i");
            beginFunc(entry);
            CALL(inner); endFunc();
            beginFunc(inner);
            R30 = 1 / R30; endFunc();""", 70, "", re.escape("""\
lib.ask:6: trap: division-by-zero: 1 is divided by 0
    6 |             R30 = 1 / R30; endFunc();
  in inner, called from lib.ask:4
  in outer, called from main.ask:""") + r"[25]\n  in start, called from main.ask:3\n\Z")


class Catching(ModuleCase):
    def test_the_example_catches_its_library(self):
        folder = ROOT / "examples/modules"
        for engine in WAYS:
            self.expect([*engine, "--link", str(folder / "plugin.ask"), str(folder / "host.ask")], 0,
                        b"The library tried to write.\nThe first 4 numbers add up to 20.\n")

    def test_the_code_is_the_kind_of_trap_or_zero(self):
        self.linked(catching("divide", "i:i") + "for (R00 = 1; R00 >= -1; R00--) { R30 = R00; CALL(divide);"
                    "R01 = R3B; R02 = 0; if (R01 == TRAP_NONE) { R02 = R30; }" + show("R01", "R02") + "}",
                    function("divide", "i:i", "R30 = 6 / R30;"), output="0 6\n4 0\n0 -6\n")

    def test_results_are_undefined_after_a_trap(self):
        for use, trap in [("R00 = R30 + 1;", "uninitialised"), ("FADD(64, F00, F30, F30);", "uninitialised"),
                          ("LMEM0(32, R00, T_UINT8, P31);", "type-mismatch")]:
            self.linked(catching("fail", "p:ipf") + "api_malloc_initInt(P31, T_UINT8, 1, 1); R30 = 1;"
                        "CNVIF(64, 32, F30, R30); CALL(fail);\n" + use,
                        function("fail", "p:ipf", "R30 = 0; CNVIF(64, 32, F30, R30); R30 /= R30;"),
                        70, "", f"main.ask:3: trap: {trap}")

    def test_frames_and_stack_arrays_are_unwound_through_several_modules(self):
        stack_array = "R01 = T_UINT8; R02 = 100000; TALLOC(32, 32, P05, R01, R02);"
        release = "TFREE(32, 32, P05, R01, R02);"
        self.linked(catching("middle", ":") + f"""{stack_array} SMEM0(32, R01, T_UINT8, P05);
            for (R00 = 0; R00 < 1000; R00++) {{ CALL(middle); {expect_code("TRAP_DIVISION_BY_ZERO")} }}
            LMEM0(32, R03, T_UINT8, P05); {release} {show("R00", "R03")} api_end();""" +
                    function("bottom", ":", f"{stack_array} R00 = 0; R00 /= R00; {release}"),
                    imported("bottom", ":") +
                    function("middle", ":", f"{stack_array} CALL(bottom); {release}"),
                    output="1000 3\n", options=["--max-memory", "1M", "--max-frames", "8"])

    def test_an_element_whose_store_trapped_stays_unwritten(self):
        for body in ("R00 = 300; SMEM0(32, R00, T_UINT8, P31);", "SMEM0(32, R30, T_UINT8, P31);",
                     "for (R00 = 0; R00 < 64; R00++) { R01 = R30 + R00; "
                     "PASMEM0(32, R01, T_UINT8, P31, R00); }",
                     "for (R00 = 0; R00 < 64; R00++) { R01 = 9 / (R30 - 300); "
                     "PASMEM0(32, R01, T_UINT8, P31, R00); }"):
            self.linked(catching("fill", "ip:") + "api_malloc(P01, T_UINT8, 64); PCP(P31, P01); R30 = 300;"
                        "CALL(fill);\nLMEM0(32, R00, T_UINT8, P01);", function("fill", "ip:", body),
                        70, "", "main.ask:3: trap: uninitialised")

    def test_an_element_whose_store_trapped_shows_no_old_contents(self):
        self.source(catching("fill", "ip:") + """api_malloc_initInt(P01, T_UINT8, 8, 7);
            api_mfree(P01, T_UINT8, 8);
            api_malloc(P01, T_UINT8, 8); PCP(P31, P01); R30 = 300; CALL(fill);
            R00 = 0; PREFIX(1); LMEM0(32, R01, T_UINT8, P01); PREFIX(1); OR(32, R00, R00, R01);""" +
                    show("R00"))
        self.source(function("fill", "ip:", "SMEM0(32, R30, T_UINT8, P31);"), "lib.ask")
        for engine in WAYS:
            self.expect([*engine, "--link", "lib.ask", "p.ask"], 0, b"0\n")

    def test_stores_before_a_trap_are_kept_and_later_ones_are_not_made(self):
        self.linked(catching("fill", "ip:") + """api_malloc(P01, T_SINT32, 64); PCP(P31, P01); R30 = 40;
            CALL(fill);
            R00 = 39; PALMEM0(32, R01, T_SINT32, P01, R00);""" + show("R01") + """
            R00 = 40; PALMEM0(32, R01, T_SINT32, P01, R00);""",
                    function("fill", "ip:", """for (R00 = 0; R00 < 64; R00++) {
                        R01 = 90 / (R30 - R00); PASMEM0(32, R01, T_SINT32, P31, R00); }"""),
                    70, "90\n", "main.ask:5: trap: uninitialised")

    def test_endless_recursion_and_hoarding_are_caught(self):
        self.linked(catching("dive", ":") + catching("hoard", ":") + "CALL(dive); CALL(dive);" +
                    expect_code("TRAP_STACK_OVERFLOW") + "CALL(hoard);" + expect_code("TRAP_BAD_ALLOC"),
                    function("dive", ":", "CALL(dive);") +
                    function("hoard", ":", "for (;;) { api_malloc(P01, T_UINT8, 1000); }"),
                    options=["--max-memory", "1M"])

    def test_the_end_of_the_program_is_not_caught(self):
        self.linked(catching("quit", ":") + 'CALL(quit); api_putString("after");',
                    function("quit", ":", "api_exit(7);"), 7)

    def test_a_later_trap_has_nothing_of_the_caught_one(self):
        self.linked(catching("fail", ":") + "CALL(fail);\nR00 = 0; R00 %= R00;",
                    function("fail", ":", "LMEM0(32, R00, T_UINT8, P05);"), 70, "",
                    r"main.ask:3: trap: division-by-zero[^\n]*\n    3 \| [^\n]*\n\Z")


class HostileLibrary(ModuleCase):
    def test_it_sees_only_its_arguments(self):
        fill = "".join(f"R{reg:02X} = 77;" for reg in range(0x3F))
        total = "".join(f"R30 |= R{reg:02X};" for reg in range(0x3F))
        self.linked(imported("spill", ":") + imported("peek", "i:i") +
                    f"CALL(spill); {fill} R30 = 2; CALL(peek);"
                    "R00 = R30;" + show("R00"),
                    raw_export("spill", ":", fill + "XRET();") +
                    raw_export("peek", "i:i", total + "XRET();"),
                    output="2\n")
        for pointer in ("P01", "P05", "P31", "P32"):
            self.linked(imported("keep", "pp:") + imported("peek", ":") +
                        "api_malloc_initInt(P01, T_UINT8, 1, 1); PCP(P05, P01); PCP(P31, P01); PCP(P32, P01);"
                        "CALL(keep); CALL(peek);",
                        raw_export("keep", "pp:",
                                   "PCP(P01, P31); PCP(P05, P31); LMEM0(32, R00, T_UINT8, P01);"
                                   "LMEM0(32, R00, T_UINT8, P05); XRET();") +
                        raw_export("peek", ":", f"\nLMEM0(32, R00, T_UINT8, {pointer}); XRET();"),
                        70, "", "lib.ask:3: trap: type-mismatch: a pointer to nothing")

    def test_it_changes_only_its_results(self):
        self.linked(imported("wreck", "ii:i") + "R00 = 1; R20 = 2; R30 = 3; R31 = 4; R3B = 5; CALL(wreck);"
                    "R01 = R30; R02 = R31; R03 = R3B;" + show("R00", "R20", "R01", "R02", "R03"),
                    raw_export("wreck", "ii:i", "R00 = 9; R20 = 9; R30 = 9; R31 = 9; R3B = 9; XRET();"),
                    output="1 2 9 4 5\n")

    def test_what_it_tries_on_the_callers_control_and_stack(self):
        attempts = [
            ("RET();", "type-mismatch: a pointer to nothing is used as a pointer to code"),
            ("PJMP(P31);", "type-mismatch: a jump through a pointer to another module's code"),
            ("PCALL(P31); XRET();", "type-mismatch: a jump through a pointer to another module's code"),
            ("PCP(P30, P31); R30 = 0; PJMP(P2F);", "type-mismatch: a jump through a pointer to another"),
            ("PCP(P30, P31); ENTER(1, 32, 1, 0, 64, 0); R00 = 0; R00 /= R00;", "division-by-zero"),
            ("LEAVE(32, 32, 16, 16, 64, 0); XRET();", "stack-mismatch: LEAVE finds no frame"),
            ("R00 = T_UINT8; R01 = 4; TFREE(32, 32, P32, R00, R01); XRET();",
             "stack-mismatch: tfree finds no"),
            ("api_mfree(P32, T_UINT8, 4); XRET();", "bad-free: a stack array did not come from malloc"),
            ("ENTER(1, 32, 1, 0, 64, 0); XRET();", "stack-mismatch: 'attack' returns with a frame open"),
            ("R00 = T_UINT8; TALLOC(32, 32, P01, R00, R00); XRET();",
             "stack-mismatch: 'attack' returns with a stack array"),
        ]
        main = """CALL(victim); api_putString("done"); api_end();
            beginFunc(victim); R00 = T_UINT8; R01 = 4; TALLOC(32, 32, P05, R00, R01);
            SMEM0(32, R01, T_UINT8, P05);
            PLIMM(P31, secret); PCP(P32, P05); CALL(attack);
            LMEM0(32, R01, T_UINT8, P05); TFREE(32, 32, P05, R00, R01); endFunc();
            GLB(secret); api_putString("secret");"""
        for body, report in attempts:
            with self.subTest(body=body):
                library = raw_export("attack", "pp:", body)
                self.linked(imported("attack", "pp:") + main, library, 70, "", f"lib.ask:2: trap: {report}")
                self.linked(catching("attack", "pp:") + main, library, 0, "done\n")

    def test_the_caller_cannot_be_sent_to_its_labels(self):
        self.linked(imported("lure", ":p") + "CALL(lure);\nPCALL(P31);",
                    function("lure", ":p", "PLIMM(P31, lure);"), 70, "",
                    "main.ask:3: trap: type-mismatch: a jump through a pointer to another module's code")

    def test_a_return_label_kept_from_one_call_returns_from_the_next(self):
        self.linked(imported("first", ":i") + imported("second", ":i") +
                    "CALL(first); R00 = R30; CALL(second);"
                    "R01 = R30;" + show("R00", "R01"),
                    function("first", ":i", "PSMEM0(P30, T_VPTR, P01); R30 = 1;") +
                    raw_export("second", ":i", "R30 = 2; PLMEM0(P02, T_VPTR, P01); PJMP(P02);") +
                    "GLB(kept); DATA(T_VPTR, 1);", output="1 2\n")

    def test_the_main_program_has_no_call_to_return_from(self):
        self.linked("XRET();", "", 70, "", "main.ask:2: trap: stack-mismatch: XRET finds no call")

    def test_it_stays_within_a_view(self):
        attempts = [
            (1, "SMEM0(32, R00, T_SINT32, P31);", "TRAP_BAD_ACCESS"),
            (1, "for (R00 = 0; R00 < 4; R00++) { PASMEM0(32, R00, T_SINT32, P31, R00); }", "TRAP_BAD_ACCESS"),
            (1, "LMEM0(32, R01, T_SINT32, P31); SMEM0(32, R00, T_SINT32, P31);", "TRAP_BAD_ACCESS"),
            (1, "R01 = 4; PVIEW(32, P01, T_SINT32, P31, R01, 0); SMEM0(32, R00, T_SINT32, P01);",
             "TRAP_BAD_ACCESS"),
            (1, "PREFIX(2); SMEM0(32, R00, T_SINT32, P31);", "TRAP_BAD_ACCESS"),
            (0, "R01 = 4; PASMEM0(32, R00, T_SINT32, P31, R01);", "TRAP_OUT_OF_BOUNDS"),
            (0, "R01 = -1; PASMEM0(32, R00, T_SINT32, P31, R01);", "TRAP_OUT_OF_BOUNDS"),
            (0, "R01 = 5; PVIEW(32, P01, T_SINT32, P31, R01, 0);", "TRAP_OUT_OF_BOUNDS"),
            (0, "api_mfree(P31, T_SINT32, 4);", "TRAP_NONE"),
        ]
        for read_only, body, trap in attempts:
            with self.subTest(body=body):
                self.linked(catching("attack", "p:") + imported("sum", "ip:i") + f"""
                    api_malloc_initInt(P01, T_SINT32, 8, 5); R00 = 2; PADD(32, P02, T_SINT32, P01, R00);
                    R00 = 4; PVIEW(32, P31, T_SINT32, P02, R00, {read_only});
                    CALL(attack); {expect_code(trap)}
                    PCP(P31, P01); R30 = 8; CALL(sum); R00 = R30;""" + show("R00"),
                            function("attack", "p:", body) + SUM, output="40\n")

    def test_a_view_that_it_keeps_can_be_revoked(self):
        self.linked(imported("keep", "p:") + imported("use", ":") + """
            api_malloc_initInt(P01, T_UINT8, 8, 5);
            R00 = 8; PVIEW(32, P02, T_UINT8, P01, R00, 0); PCP(P31, P02); CALL(keep); CALL(use);
            api_putString("lent"); api_mfree(P02, T_UINT8, 8); CALL(use);""",
                    function("keep", "p:", "PSMEM0(P31, T_VPTR, P01);") +
                    function("use", ":", "PLMEM0(P02, T_VPTR, P01); LMEM0(32, R00, T_UINT8, P02);") +
                    "GLB(kept); DATA(T_VPTR, 1);", 70, "lent", "lib.ask:2: trap: dead-pointer")

    def test_revoking_a_view_revokes_those_made_from_it_and_no_others(self):
        self.linked(imported("keep", "p:") + imported("use", ":") + """
            api_malloc_initInt(P01, T_UINT8, 8, 5); R00 = 8;
            PVIEW(32, P02, T_UINT8, P01, R00, 0); PVIEW(32, P03, T_UINT8, P01, R00, 0);
            PVIEW(32, P04, T_UINT8, P03, R00, 0); PCP(P31, P02); CALL(keep); CALL(use);
            api_mfree(P02, T_UINT8, 8); LMEM0(32, R00, T_UINT8, P04); api_putString("kept"); CALL(use);""",
                    function("keep", "p:", "R00 = 4; PVIEW(32, P02, T_UINT8, P31, R00, 0); "
                             "PVIEW(32, P03, T_UINT8, P02, R00, 0); PSMEM0(P03, T_VPTR, P01);") +
                    function("use", ":", "PLMEM0(P02, T_VPTR, P01); LMEM0(32, R00, T_UINT8, P02);") +
                    "GLB(kept); DATA(T_VPTR, 1);", 70, "kept", "lib.ask:2: trap: dead-pointer")

    def test_the_caller_notices_what_it_frees_or_unwrites(self):
        for body, trap in [("api_mfree(P31, T_SINT32, 4);", "dead-pointer"),
                           ("PREFIX(2); SMEM0(32, R00, T_SINT32, P31);", "uninitialised")]:
            self.linked(imported("spoil", "p:") + """api_malloc_initInt(P01, T_SINT32, 4, 5);
                for (R00 = 0; R00 < 2; R00++) { LMEM0(32, R01, T_SINT32, P01);
                    PCP(P31, P01); CALL(spoil); }""",
                        function("spoil", "p:", body), 70, "", f"main.ask:3: trap: {trap}")


class Refusals(CommandCase):
    def test_a_link_that_cannot_be_made_names_its_cause(self):
        self.source(imported("f", "i:i") + 'api_putString("ran");', "main.ask")
        self.source(function("f", "i:i", ""), "good.ask")
        self.source(function("f", "ip:", ""), "other.ask")
        self.source(function("f", "i:i", "") + 'EXPORT(f, "f", "i:i");', "twice.ask")
        self.source(imported("g", ":"), "needy.ask")
        self.source("R00 = ;", "broken.ask")
        for links, status, report in [
            ("", 65, "main.ask: error: 'f' is imported, but no linked module exports it"),
            ("good.ask needy.ask", 65, "needy.ask: error: 'g' is imported, but no linked module exports it"),
            ("other.ask", 65, "main.ask: error: 'f' is imported with the signature \"i:i\", "
                              "but other.ask exports it with \"ip:\""),
            ("good.ask other.ask", 65, "other.ask: error: 'f' is already exported by good.ask"),
            ("twice.ask", 65, "twice.ask: error: 'f' is exported twice"),
            ("needy.ask " * 1001, 65, "main.ask: error: a program can have at most 1000 libraries, not 1001"),
            ("broken.ask", 65, "broken.ask:2:7: error: "),
            ("absent.ask:3", 66, "absent.ask: error: cannot read"),
            ("good.ask:6", 64, "osecpu: --link 'good.ask:6': the levels are 1 to 5"),
            ("good.ask:", 64, "osecpu: --link 'good.ask:': the levels are 1 to 5"),
            (":2", 64, "osecpu: --link ':2': the name is empty"),
        ]:
            with self.subTest(report=report):
                self.expect([*(f"--link={link}" for link in links.split()), "main.ask"], status, b"", report)

    def test_a_faulty_declaration_is_a_source_error(self):
        for text, cause in [('IMPORT(f, "f", "ii");', "a signature is like"),
                            ('IMPORT(f, f, ":");', "double quotes"),
                            ('IMPORT(f, "a b", ":");', "a name must be"),
                            ('EXPORT(f, "f", ":");', "label 'f'"),
                            ('IMPORT(f, "f", "iiiiiiiii:");', "more than 8"),
                            ("EXPORT(f);", "EXPORT takes")]:
            with self.subTest(text=text):
                self.expect([self.source(text)], 65, b"", rf"p.ask:2:\d+: error: [^\n]*{cause}")
