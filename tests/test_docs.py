"""The manual agrees with the program, and with itself."""

import re

import pytest


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize("page", ["keys", "diagnostics", "templates"])
def test_generated_page_is_current(opgen, repo, page):
    committed = (repo / f"docs/{page}.md").read_text(encoding="utf-8")
    assert committed == opgen("reference", page).stdout, f"run `opgen reference {page} > docs/{page}.md`"


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_a_readme_shows_real_output_and_lists_every_page(opgen, repo, tmp_path, readme):
    text = (repo / readme).read_text(encoding="utf-8")
    (tmp_path / "op_plugin_functions.yaml").write_text("all_version: [v2.7]\ncustom:\n" + blocks(text, "yaml")[0])
    shown = opgen("show", tmp_path, "npu_row_quant").stdout
    # The page's trace is held against a real one by test_trace.py.
    traced = blocks((repo / "docs/trace.md").read_text(encoding="utf-8"), "console")[0]
    for language, whole in [("cpp", shown), ("python", shown), ("console", traced)]:
        for excerpt in re.split(r" +\.\.\.\n", blocks(text, language)[0]):
            assert excerpt in whole
    listed = re.findall(r"^\| \[.*\(docs/(.*?)\)", text, re.M)
    assert sorted(listed) == sorted(page.name for page in (repo / "docs").iterdir())


def test_every_link_leads_somewhere(repo):
    broken = []
    for page in [*repo.glob("README*.md"), *repo.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
