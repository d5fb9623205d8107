"""The pages that are made from opgen's tables are current."""

import pytest


@pytest.mark.parametrize("page", ["keys", "diagnostics"])
def test_generated_page_is_current(opgen, repo, page):
    committed = (repo / f"docs/{page}.md").read_text(encoding="utf-8")
    assert committed == opgen("reference", page).stdout, f"run `opgen reference {page} > docs/{page}.md`"
