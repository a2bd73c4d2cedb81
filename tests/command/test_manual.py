"""The manual page keeps in step with --help."""
import re

from command_case import ROOT, CommandCase

PAGE = (ROOT / "docs/osecpu.1").read_text().replace("\\-", "-")
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def entries(section):
    """The heading lines of the tagged paragraphs in a section."""
    body = re.search(rf"^\.SH {section}\n(.*?)^\.SH ", PAGE, re.M | re.S)[1]
    return "\n".join(re.findall(r"^\.TP\n\.\w+ (.*)", body, re.M))


class ManualTest(CommandCase):
    def setUp(self):
        super().setUp()
        self.help = self.expect(["--help"]).decode()

    def test_every_option_has_an_entry(self):
        options = set(re.findall(OPTION, self.help))
        self.assertIn("--engine", options)
        self.assertEqual(options - set(re.findall(OPTION, entries("OPTIONS"))), set())

    def test_every_subcommand_has_an_entry(self):
        commands = set(re.findall(r"^(?:[Uu]sage:)? +osecpu \[?([a-z]+)", self.help, re.M))
        self.assertIn("run", commands)
        self.assertEqual(commands - set(entries("COMMANDS").split()), set())
