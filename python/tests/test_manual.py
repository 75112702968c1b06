"""What the manual shows of the package is what it does."""

import doctest
import pathlib
import re

import pytest

import loopc

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/tutorial.md"])
def test_the_sessions_of_a_page(page, tmp_path, monkeypatch):
    for text, name in re.findall(r"```loop\n(// (\S+\.loop)\n.*?)```", (ROOT / page).read_text(), re.DOTALL):
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(sessions, {}, page, page, 0))
    assert tried and not failed


def test_the_docstring_of_the_package():
    assert tuple(doctest.testmod(loopc)) == (0, 3)
