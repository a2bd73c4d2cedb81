"""At the default level, both engines catch each bug of bench/bugs, and run each program once it is fixed."""
import sys
from pathlib import Path

from command_case import ENGINES, OSECPU, ROOT, CommandCase

sys.path.insert(0, str(ROOT / "bench"))
from bug_corpus import CATEGORIES, all_bugs, run_aska  # noqa: E402


class BugsTest(CommandCase):
    def test_each_category_has_programs_in_both_languages(self):
        bugs = all_bugs()
        self.assertGreaterEqual(len(bugs), 60)
        self.assertEqual({bug.category for bug in bugs}, set(CATEGORIES))
        self.assertEqual([bug.name for bug in bugs if not bug.c.is_file()], [])

    def test_each_bug_traps_with_its_kind_at_its_line(self):
        for bug in all_bugs():
            for engine in ENGINES:
                with self.subTest(bug.name, engine=engine):
                    done = run_aska(Path(OSECPU), engine, bug, is_fixed=False)
                    self.assertEqual((done.returncode, done.stderr[:len(bug.report)]), (70, bug.report))

    def test_each_fixed_program_runs_clean(self):
        for bug in all_bugs():
            with self.subTest(bug.name):
                jit, interp = (run_aska(Path(OSECPU), engine, bug, is_fixed=True) for engine in ENGINES)
                self.assertEqual((jit.returncode, jit.stderr), (0, ""))
                self.assertEqual((interp.returncode, interp.stderr, interp.stdout), (0, "", jit.stdout))
