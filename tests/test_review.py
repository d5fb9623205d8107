"""`opgen diff` against `opgen generate`: an edit that changes the output has to show in the review.

Each key of each spec file is edited in turn, in the projects that the repository has. A key that no edit brings to
change the output fails, so a new key is either covered or noticed.
"""

import json
import shutil
import subprocess
from collections import defaultdict
from itertools import islice
from pathlib import Path

import pytest
import yaml
from spec_edits import ABSENT, Key, edited, keys_in, places, values_for

FUNCTIONS, SETTINGS = "op_plugin_functions.yaml", "opgen.yaml"
FILES = [FUNCTIONS, "derivatives.yaml", "deprecated.yaml", "atb_ops.yaml", "rules.yaml", SETTINGS]
# The small ones come first, since the search for a key ends at the first edits that work.
SEEDS = [
    "tests/review/op_plugin/config",
    "tests/review/package/specs",
    "examples/direct-launch/specs",
    "examples/cann-operator/specs",
    "crates/opgen-cli/tests/cli/base",
    "examples/extension/specs",
]
# These are ignored, or only choose among warnings or the faults that the host reports.
WITHOUT_OUTPUT = {"tocpu", "unsupported", "warn_for", "allow", "deny", "accept"}
# An output that is returned or no longer returned needs another schema too, so no edit of this key alone is valid.
NEVER_ALONE = {"scratch"}
# A key needs one edit that works. Once it has that, less is spent on finding one for the other target too.
TRIES_PER_PLACE, TRIES_FOR_FIRST, TRIES_FOR_SECOND = 12, 72, 6


class Seed:
    """A project in a repository of its own, whose work tree is edited and restored."""

    def __init__(self, opgen, origin: Path, root: Path):
        self.opgen, self.root = opgen, root
        is_fork = origin.parts[-2:] == ("op_plugin", "config")
        self.path = "op_plugin/config" if is_fork else "specs"
        self.specs = root / self.path
        shutil.copytree(origin.parent if is_fork else origin, self.specs.parent if is_fork else self.specs)
        self.documents = {name: self.load(name) for name in FILES}
        # `diff` generates both sides for each version, and the examples say the same of all of theirs.
        if "examples" in origin.parts:
            self.documents[FUNCTIONS]["all_version"] = ["v2.10"]
            (self.specs / FUNCTIONS).write_text(dumped(self.documents[FUNCTIONS]))
        self.is_package = self.documents[SETTINGS].get("target") == "extension"
        self.git("init", "-q")
        self.commit()
        self.output = self.generate()
        assert self.output, origin
        # A second old side, in which every op differs, shows whether one change can hide another.
        self.decoy = root / "decoy" / self.path
        shutil.copytree(root / self.path.split("/")[0], root / "decoy" / self.path.split("/")[0])
        functions = {name: [blurred(item) for item in items or []] for name, items in self.documents[FUNCTIONS].items()}
        (self.decoy / FUNCTIONS).write_text(dumped(functions))
        self.beside_decoy = self.review(self.decoy, "markdown")
        assert "category_override" in self.beside_decoy and "The old specs" not in self.beside_decoy, origin
        assert self.changes() == [], origin

    def load(self, name: str):
        path = self.specs / name
        return yaml.safe_load(path.read_text()) if path.exists() else {}

    def git(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *args], cwd=self.root, check=True)

    def commit(self):
        self.git("add", "--force", "-A")
        self.git("commit", "-qm", "Seed")

    def generate(self) -> dict[Path, bytes] | None:
        """The files that a copy of the project gains, wherever its settings put them. `None` if it has an error."""
        top, copy = self.path.split("/")[0], self.root / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.root / top, copy / top)
        inputs = set(copy.rglob("*"))
        if self.opgen("generate", copy / self.path).returncode != 0:
            return None
        return {path: path.read_bytes() for path in set(copy.rglob("*")) - inputs if path.is_file()}

    def review(self, old, form: str) -> str:
        done = self.opgen("diff", old, self.path, "--format", form, cwd=self.root)
        assert done.stdout, done.stderr
        return done.stdout

    def changes(self) -> list:
        return json.loads(self.review(f"HEAD:{self.path}", "json"))["changes"]

    def misses(self, name: str, text: str) -> list[str] | None:
        """The comparisons in which this text for a file does not show. `None` unless it changes the output."""
        path = self.specs / name
        before = path.read_bytes() if path.exists() else None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        try:
            if self.generate() in (None, self.output):
                return None
            shows = {
                "alone": self.changes(),
                "beside other changes": self.review(self.decoy, "markdown") != self.beside_decoy,
            }
            return [how for how, is_shown in shows.items() if not is_shown]
        finally:
            path.unlink() if before is None else path.write_bytes(before)


def blurred(entry):
    return {**entry, "category_override": "decoy"} if isinstance(entry, dict) else entry


def dumped(document) -> str:
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, width=10_000)


@pytest.fixture(scope="module")
def seeds(opgen, repo, tmp_path_factory) -> list[Seed]:
    return [Seed(opgen, repo / origin, tmp_path_factory.mktemp("seed")) for origin in SEEDS]


def candidates(found: list, name: str):
    """Each edit to try for one key. The places that already have the key go first."""
    elsewhere = [place.value for _, place in found if place.value is not ABSENT]
    for seed, place in sorted(found, key=lambda pair: pair[1].value is ABSENT):
        values = (value for value in values_for(place, seed.documents[name], elsewhere) if value != place.value)
        yield from ((seed, place, value) for value in islice(values, TRIES_PER_PLACE))


def judged_edits(name: str, found: list):
    """For each target, an edit of one key that changes the output, with the comparisons that miss it."""
    for tries in (TRIES_FOR_FIRST, TRIES_FOR_SECOND):
        for seed, place, value in islice(candidates(found, name), tries):
            misses = seed.misses(name, dumped(edited(seed.documents[name], place.path, value)))
            if misses is not None:
                yield f"{place.path} = {'nothing' if value is ABSENT else repr(value)}", misses
                found = [pair for pair in found if pair[0].is_package != seed.is_package]
                break
        else:
            return


@pytest.mark.parametrize("name", FILES)
def test_an_edit_of_any_key_shows(opgen, seeds, name):
    schema = json.loads(opgen("json-schema", name).stdout)
    found: dict[Key, list] = defaultdict(list)
    for seed in seeds:
        for place in places(schema, seed.documents[name]):
            found[place.key].append((seed, place))
    missed, unreached = [], []
    for key in sorted(keys_in(schema), key=str):
        if key.name not in WITHOUT_OUTPUT | NEVER_ALONE:
            edits = list(judged_edits(name, found[key]))
            missed += [f"{edit}: not shown {' or '.join(misses)}" for edit, misses in edits if misses]
            unreached += [] if edits else [f"`{key.name}`, among {key.record[:40]}"]
    faults = missed + [f"no edit of {key} changed the output; use it in tests/review" for key in unreached]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(("example", "key"), [("cann-operator", "gen_operator"), ("direct-launch", "gen_kernel")])
def test_an_accepted_fault_shows(opgen, repo, tmp_path, example, key):
    old = repo / "examples" / example / "specs"
    entries = shutil.copytree(old, tmp_path / "specs") / FUNCTIONS
    entries.write_text(entries.read_text().replace(f"    {key}:\n", f"    {key}:\n      accept: race\n", 1))
    assert json.loads(opgen("diff", old, entries.parent, "--format", "json").stdout)["changes"]


def test_an_edit_of_any_source_shows(seeds):
    judged = {}
    for seed in seeds:
        for path in sorted(seed.specs.rglob("*")):
            if path.suffix in {".asc", ".cpp", ".h"}:
                name = str(path.relative_to(seed.specs))
                judged[path] = seed.misses(name, path.read_text() + "// Edited.\n")
    assert sum(misses is not None for misses in judged.values()) >= 15
    assert not [str(path) for path, misses in judged.items() if misses]


def test_a_replacement_of_any_template_shows(opgen, repo, tmp_path):
    users = {"op-plugin": "crates/opgen-cli/tests/cli/base", "cann": "examples/cann-operator/specs"}
    seeds = {}
    for folder, project in {**users, "other": "examples/direct-launch/specs"}.items():
        origin = shutil.copytree(repo / project, tmp_path / project)
        (origin / SETTINGS).write_text((origin / SETTINGS).read_text() + "templates: look\n")
        (origin / "look").mkdir()
        (origin / "look/README").touch()
        seeds[folder] = Seed(opgen, origin, tmp_path / "seeds" / folder)
    judged = {}
    for path in sorted((repo / "templates").rglob("*.j2")):
        name = path.relative_to(repo / "templates")
        seed = seeds.get(name.parts[0], seeds["other"])
        judged[name] = seed.misses(f"look/{name}", path.read_text() + "edited\n")
    assert sum(misses is not None for misses in judged.values()) == 3
    assert not [name for name, misses in judged.items() if misses]
