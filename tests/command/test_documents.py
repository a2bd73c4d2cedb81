"""The documents' links lead somewhere, and the commands that they show print what they say."""
import re
import shlex
import subprocess

from command_case import PATIENCE, ROOT, CommandCase

PAGES = [*ROOT.glob("docs/*.md"), *(ROOT / folder / "README.md" for folder in (".", "bench", "examples"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


class Documents(CommandCase):
    def test_every_link_leads_somewhere(self):
        links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^():\s]+)\)", prose(page))]
        self.assertIn((ROOT / "README.md", "docs/api.md"), links)
        self.assertEqual([(page.name, link) for page, link in links if not leads_somewhere(page, link)], [])

    def test_the_commands_print_what_is_shown(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        for name in "formats", "levels", "modules":
            text = (ROOT / f"docs/{name}.md").read_text()
            samples = re.findall(r"^```console\n\$ osecpu (.*?)\n(.*?)^```", text, re.M | re.S)
            self.assertNotEqual(samples, [], name)
            for words, shown in samples:
                with self.subTest(words):
                    process = self.start(*shlex.split(words), stderr=subprocess.STDOUT)
                    self.assertEqual(process.communicate(timeout=PATIENCE)[0].decode(), shown)
