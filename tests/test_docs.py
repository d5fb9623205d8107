"""The manual agrees with the program, and with itself."""

import re

import pytest

MOST_WORDS = 29_000


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize("page", ["keys", "diagnostics", "templates"])
def test_generated_page_is_current(opgen, repo, page):
    committed = (repo / f"docs/{page}.md").read_text(encoding="utf-8")
    assert committed == opgen("reference", page).stdout, f"run `opgen reference {page} > docs/{page}.md`"


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_a_readme_shows_real_output(opgen, repo, tmp_path, readme):
    text = (repo / readme).read_text(encoding="utf-8")
    (tmp_path / "op_plugin_functions.yaml").write_text("all_version: [v2.7]\ncustom:\n" + blocks(text, "yaml")[0])
    shown = opgen("show", tmp_path, "npu_row_quant").stdout
    # The page's trace is held against a real one by test_explore.py.
    traced = blocks((repo / "docs/explore.md").read_text(encoding="utf-8"), "console")[0]
    for language, whole in [("cpp", shown), ("python", shown), ("console", traced)]:
        for excerpt in re.split(r" +\.\.\.\n", blocks(text, language)[0]):
            assert excerpt.strip("\n") in whole


def test_the_readmes_have_the_same_links(repo):
    def links(readme):
        return set(re.findall(r"\]\((?!README)(.*?)\)", (repo / readme).read_text(encoding="utf-8")))

    assert links("README.md") == links("README.zh.md")


@pytest.mark.parametrize("folder", ["docs", "examples"])
def test_an_index_lists_all_of_its_folder(repo, folder):
    listed = re.findall(r"\]\((\w[^/#)]*)", (repo / folder / "README.md").read_text(encoding="utf-8"))
    assert sorted([*listed, "README.md"]) == sorted(path.name for path in (repo / folder).iterdir())


def test_the_manual_stays_short(repo):
    words = sum(len(page.read_text(encoding="utf-8").split()) for page in repo.glob("docs/*.md"))
    assert words < MOST_WORDS, "drop repeats, accounts of runs, and what a message or --help already says"


def test_each_mention_of_the_version_is_current(opgen, repo):
    version = opgen("--version").stdout.split()[-1]
    mentions = {
        "CHANGELOG.md": r"^## (\d.*)",
        "docs/review.md": r"rev: v(.*)",
        "editors/vscode/package.json": r'"version": "(.*)"',
    }
    for path, pattern in mentions.items():
        assert re.search(pattern, (repo / path).read_text(encoding="utf-8"), re.M)[1] == version, path


def test_every_link_leads_somewhere(repo):
    broken = []
    for page in [*repo.glob("*.md"), *repo.glob("docs/*.md"), repo / "examples/README.md"]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            text = target.read_text(encoding="utf-8") if anchor and target.is_file() else ""
            headings = re.findall(r"^#+ (.*)", text, re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.relative_to(repo)}: {path}#{anchor}")
    assert broken == []
