"""Fuel, the time limit, Ctrl-C and software interrupts, in both engines."""
import re
import signal
import subprocess
import time

from command_case import BUILD, ENGINE_OPTIONS, PATIENCE, ROOT, CommandCase, state_and_ticks, take_ctrl_c

READY = 'api_printf("ready\\n"); api_sleep(0, 0); api_printf("kept");\n'
ENDLESS = {
    "empty loop": "for (;;) { }",
    "counting": "for (Int32s i = 0;; i++) R00 += i;",
    "calls": "Int32s f(Int32s n) { return n < 2 ? n : f(n - 1) + f(n - 2); } for (;;) R00 += f(40);",
    "drawing": "for (;;) api_fillRect(3, 1, -1, -1, 0, 0);",
    "sleep": 'api_sleep(0, 1000000);\napi_printf("late");',
    "read": 'api_inkey(R00, 2);\napi_printf("late");',
    "read bytes": 'Int8u a[9]; api_readBytes(R00, 9, a);\napi_printf("late");',
}


def endless_cases():
    for name, body in ENDLESS.items():
        for engine in ENGINE_OPTIONS:
            yield name, body, (*engine, "--headless") if name == "drawing" else engine


def wait_until_settled(process):
    """Until it waits, or has computed for a while."""
    state, start = "R", state_and_ticks(process)[1]
    ticks = start
    while state not in "SZ" and ticks < start + 3:
        time.sleep(0.005)
        state, ticks = state_and_ticks(process)


class Limits(CommandCase):
    def test_fuel_runs_out_at_one_place(self):
        source = self.source('for (Int32s i = 0;; i++)\napi_printf("%d", i);')
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "4", source], 75, b"0123",
                        r"p.ask:\d: stopped: the fuel ran out\n")

    def test_fuel_is_kept_past_an_extension_whose_operand_changes_width(self):
        source = self.source("""R02 = 0; LIMM(32, R00, 5);
            for (;;) { LIMM(32, R3F, 8); CND(R02); LIMM(32, R3F, 9); SBX(32, R03, R00, R3F);
                       api_printf("%d", R03); R02 ^= 1;
                       if (R02 != 0) { LIMM(64, R00, 6); } else { LIMM(32, R00, 5); } }""")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "7", source], 75, b"5656565", r"p.ask:\d: stopped: the fuel")

    def test_large_work_takes_more_fuel(self):
        for work in ("api_fillRect(3, 1, -1, -1, 0, 0);", "api_malloc(P01, T_UINT8, 100000);",
                     "api_printf(\"%30000d\", 1);"):
            source = self.source(f"for (Int32s i = 0; i < 10; i++) {work}")
            for engine in ENGINE_OPTIONS:
                self.expect([*engine, "--headless", "--fuel", "1000", source], 75, errors="p.ask:2: stopped")
                self.expect([*engine, "--headless", "--fuel", "100000", source])

    def test_a_caught_trap_gives_no_fuel_back(self):
        source = self.source("""void burn(); IMPORT_CATCHING(burn, "work", ":");
            export void work() { Int32s i, a[1]; for (i = 0; i < 95; i++) { } a[i] = 0; }
            for (;;) { burn(); api_printf("."); }""")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "1000", source], 75, b"." * 10, "p.ask:3: stopped")

    def test_bad_limits_are_refused(self):
        for words in (["--fuel", "0"], ["--fuel", "-1"], ["--timeout", "0"], ["--timeout", "nan"],
                      ["--timeout", "1h"], ["--timeout", ""]):
            self.expect([*words, "p.ask"], 64, errors=f"osecpu: {words[0]}")

    def test_the_time_limit_stops_anything(self):
        for name, body, options in endless_cases():
            with self.subTest(name, options=options):
                process = self.start(*options, "--timeout", "0.03", self.source(READY + body))
                process.wait(PATIENCE)
                self.expect_end(process, 75, errors=r"p.ask:\d: stopped: the time limit was reached\n")

    def test_ctrl_c_keeps_the_output_and_names_the_line(self):
        for name, body, options in endless_cases():
            for limit in ((), ("--timeout", "1000")):
                with self.subTest(name, options=options + limit):
                    process = self.start(*options, *limit, self.source(READY + body), preexec_fn=take_ctrl_c)
                    self.assertEqual(process.stdout.readline(), b"ready\n")
                    wait_until_settled(process)
                    process.send_signal(signal.SIGINT)
                    process.wait(PATIENCE)
                    self.expect_end(process, -signal.SIGINT, b"kept",
                                    r"p.ask:3: stopped: the run was interrupted\n    3 \| ")

    def test_the_guide_runs_as_it_says(self):
        guide = (ROOT / "docs/embedding.md").read_text()
        printed = subprocess.check_output([BUILD / "tests/embedding_guide"], text=True)
        self.assertEqual(printed, re.search(r"```text\n(.*?)```", guide, re.DOTALL)[1])


class SafePoints(CommandCase):
    def test_short_functions_take_no_fuel(self):
        source = self.source("Int32s next(Int32s n) { return n + 1; }\n"
                             'api_printf("%d\\n", ' + "next(" * 20 + "0" + ")" * 21 + ";")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "5", source], output=b"20\n")

    def test_calls_that_branch_out_are_stopped_without_a_loop_or_recursion(self):
        source = self.source("void f0() { }\n" + "".join(
            f"void f{n + 1}() {{ f{n}(); f{n}(); }}\n" for n in range(60)) + "f60();")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "1000", source], 75, errors=".*stopped: the fuel ran out")

    def test_a_call_that_returns_backwards_is_stopped(self):
        source = self.source("#define back LOCAL(0)\n#define f LOCAL(1)\nLOCALLABELS(2);\n"
                             "LB(3, back); PLIMM(P30, back); PLIMM(P3F, f); beginFunc(f); endFunc();")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--fuel", "1000", source], 75, errors=".*stopped: the fuel ran out")


class Interrupts(CommandCase):
    HANDLERS = """Int32s seen = 0;
        export void tick(Int32s n) { seen += n; R00 = R01 = 99; api_printf("t%d ", n); }
        export void key(Int32s code) { api_printf("%c ", code); }
        export void bad(Int32s n) { seen = 1 / (n - 1); }
        export Int32s gives() { return 1; }
        void idle() { for (Int32s i = 0; i < 9; i++) { } }
        """

    def check(self, body, output, status=0, errors=r"\Z", options=()):
        source = self.source(self.HANDLERS + body)
        for engine in ENGINE_OPTIONS:
            for limit in ((), ("--fuel", "100000")):
                self.expect([*engine, *limit, "--headless", *options, source], status, output, errors)

    def test_the_timer_leaves_registers_alone(self):
        self.check("""api_setHandler(INTERRUPT_TIMER, "tick"); api_setTimer(10); R00 = 5;
            for (R01 = 0; R01 < 4; R01++) { api_sleep(0, R01 * 8); idle(); api_printf("%d ", R00 + R01); }""",
                   b"5 6 t2 7 t2 8 \n")

    def test_a_counted_loop_is_interrupted_in_its_first_turn(self):
        self.check("""Int32s a[100], sum = 0; api_setHandler(INTERRUPT_TIMER, "tick"); api_setTimer(1);
            api_sleep(0, 1);
            for (Int32s i = 0; i < 100; i++) a[i] = seen;
            for (Int32s i = 0; i < 100; i++) sum += a[i];
            api_printf("%d", sum);""", b"t1 99\n")

    def test_masked_interrupts_wait(self):
        self.check("""Int32s old; api_setHandler(INTERRUPT_TIMER, "tick");
            api_setHandler(INTERRUPT_KEY, "key"); api_setTimer(10);
            api_maskInterrupts(old, 1 << INTERRUPT_TIMER);
            api_sleep(0, 30); idle(); api_printf("%d ", old);
            api_maskInterrupts(old, 0); idle(); api_printf("%d ", old);
            api_setTimer(0); api_setHandler(INTERRUPT_KEY, ""); api_sleep(0, 30); idle();
            api_inkey(old, 0); api_printf("%c", old);""",
                   b"a b 0 t3 1 c\n", options=("--keys", "5:97,6:98,40:99"))

    def test_snapshots_at_every_safe_point_move_no_interrupt(self):
        source = self.source(self.HANDLERS + """
            api_setHandler(INTERRUPT_TIMER, "tick"); api_setTimer(10);
            api_setHandler(INTERRUPT_KEY, "key");
            for (Int32s i = 0; i < 5; i++) { api_sleep(0, 7); api_printf("%d ", seen); }""")
        whole = self.expect(["--keys", "12:97", source], output=b"0 0 t1 1 t1 2 a 2 \n")
        printed, words = b"", ["run", "--keys", "12:97", source]
        for turn in range(100):
            engine = ENGINE_OPTIONS[turn % 2]
            process = self.start(words[0], *engine, "--fuel", "1", "--save", "s", *words[1:])
            printed += process.communicate(timeout=PATIENCE)[0]
            if process.returncode != 75:
                break
            words = ["resume", "s"]
        self.assertEqual((process.returncode, printed), (0, whole))

    def test_mistakes_trap(self):
        for body, report in [
                ('api_setHandler(0, "bad"); api_setTimer(1); api_sleep(0, 1); idle();',
                 "5: trap: division-by-zero.*in bad"),
                ('api_setHandler(0, "tic");', "8: trap: api-error: the handler's name"),
                ('api_setHandler(0, "gives");', "8: trap: api-error: a handler takes"),
                ('api_setHandler(3, "tick");', "8: trap: api-error: the source"),
                ("api_setTimer(-1);", "8: trap: api-error: the timer")]:
            self.check(body, b"", 70, "p.ask:" + report)

    def test_the_real_timer_and_a_signal_interrupt_an_endless_loop(self):
        source = self.source("""Int32s ticks = 0;
            export void tick() { if (++ticks == 3) { api_printf("ready\\n"); api_sleep(0, 0); } }
            export void leave(Int32s number) { api_exit(number); }
            api_setHandler(INTERRUPT_SIGNAL, "leave"); api_setHandler(INTERRUPT_TIMER, "tick");
            api_setTimer(1); for (;;) { }""")
        for engine in ENGINE_OPTIONS:
            process = self.start(*engine, source)
            self.assertEqual(process.stdout.readline(), b"ready\n")
            process.send_signal(signal.SIGUSR2)
            self.expect_end(process, 2, b"")
