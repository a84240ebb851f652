"""Every link into the repository leads to a file, and to a heading if it names one.

Markdown is checked for its relative links and images. Other files, such as the alert rules, the dashboards
and the program's sources, are checked for the pages of the manual that they name. No web address is fetched.
"""

import re
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

REPOSITORY = Path(__file__).resolve().parents[2]
MARKDOWN = MarkdownIt("commonmark").enable("table")
PAGE_OF_THE_MANUAL = re.compile(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?")


def links(page):
    """The targets of a Markdown file's links and images."""
    inline = (child for token in MARKDOWN.parse(page.read_text()) for child in token.children or ())
    return [token.attrs[key] for token in inline for key in ("href", "src") if key in token.attrs]


def anchors(page):
    """The anchors that GitHub gives to a Markdown file's headings. Repeated ones are numbered from 1."""
    tokens = MARKDOWN.parse(page.read_text())
    counts = Counter()
    for opening, content in zip(tokens, tokens[1:]):
        if opening.type == "heading_open":
            text = "".join(part.content for part in content.children if part.type in ("text", "code_inline"))
            counts[re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")] += 1
    return {f"{name}-{repeat}" if repeat else name for name in counts for repeat in range(counts[name])}


def is_broken(link, source, directory):
    """Whether a link in the file `source`, whose path starts at `directory`, leads nowhere."""
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return False
    target = directory / unquote(url.path) if url.path else source
    if url.path.startswith("/") or not target.exists():
        return True
    return bool(url.fragment) and (target.suffix != ".md" or unquote(url.fragment) not in anchors(target))


def broken_links(page):
    return [link for link in links(page) if is_broken(link, page, page.parent)]


def references(file):
    """The pages of the manual, with their anchors, that a file other than Markdown names."""
    return sorted(set(PAGE_OF_THE_MANUAL.findall(file.read_text(errors="replace"))))


def broken_references(file, root):
    return [link for link in references(file) if is_broken(link, file, root)]


@pytest.fixture(scope="module")
def files():
    """The files that git tracks, or would track once they are added."""
    if not (REPOSITORY / ".git").exists():
        pytest.skip("not a git checkout")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=REPOSITORY, text=True).split("\0")
    return [REPOSITORY / name for name in names if (REPOSITORY / name).is_file()]


def test_the_links_in_markdown_lead_somewhere(files):
    pages = [file for file in files if file.suffix == ".md"]
    assert REPOSITORY / "README.md" in pages
    broken = [f"{page.relative_to(REPOSITORY)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_the_pages_that_rules_dashboards_and_sources_name_exist(files):
    others = [file for file in files if file.suffix != ".md" and file != Path(__file__).resolve()]
    assert any("#" in link for file in others if file.match("*-rules.yml") for link in references(file))
    broken = [
        f"{file.relative_to(REPOSITORY)}: {link}"
        for file in others
        for link in broken_references(file, REPOSITORY)
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_links_to_every_page(files):
    linked = {REPOSITORY / urlsplit(link).path for link in links(REPOSITORY / "README.md")}
    pages = {file for file in files if file.suffix == ".md" and REPOSITORY / "docs" in file.parents}
    assert not pages - linked


@pytest.fixture
def manual(tmp_path):
    """A made-up repository with one page, for testing the checker itself."""
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/other.md").write_text(
        "# The `--a.b` flag, *again*\n## Twice\n## Twice\n```\n# Code\n```\n"
    )
    return tmp_path


@pytest.mark.parametrize(
    "text, link",
    [
        ("[a]({})", "missing.md"),
        ("[a]({})", "docs/other.md"),
        ("[a]({})", "/"),
        ("[a]({})", "#twice"),
        ("[a]({})", "other.md#missing"),
        ("[a]({})", "other.md#twice-2"),
        ("[a]({})", "other.md#code"),
        ("![a]({})", "missing.png"),
        ("[over two\nlines]({})", "missing.md"),
        ("| Head |\n|---|\n| [a]({}) |", "missing.md"),
        ("[a][label]\n\n[label]: {}", "missing.md"),
    ],
)
def test_the_checker_finds_a_broken_link(manual, text, link):
    page = manual / "docs/page.md"
    page.write_text(text.format(link))
    assert broken_links(page) == [link]


def test_the_checker_accepts_good_links_and_ignores_code(manual):
    page = manual / "docs/page.md"
    page.write_text(
        "# Here\n[a](#here) [b](other.md#the---ab-flag-again) [c](../docs/other.md#twice-1) [d](../docs)\n"
        "[e](https://example.org/missing.md) `[f](missing.md)`\n```\n[g](missing.md)\n```\n"
    )
    assert len(links(page)) == 5
    assert broken_links(page) == []


def test_the_checker_finds_a_broken_link_in_a_rule(manual):
    rules = manual / "rules.yml"
    rules.write_text("# See docs/missing.md.\na: docs/other.md#twice\nb: docs/other.md#missing\n")
    assert broken_references(rules, manual) == ["docs/missing.md", "docs/other.md#missing"]
