"""The two JSON files and the JSON Schema, against the real ones in the corpus."""

import json

import jsonschema
import pytest
import yaml

SCHEMAS = "test/core_tests/torch_npu_OpApi_schema_all.json"


def keys_for(recorded, minor):
    """The keys that hold for torch 2.MINOR. A trailing `newest` extends the version before it."""

    def holds(versions):
        is_open = versions[-1] == "newest" and minor >= int(versions[-2].split(".")[1])
        return is_open or "all_version" in versions or f"v2.{minor}" in versions

    return {key for key, entry in recorded.items() if holds(entry["version"])}


@pytest.mark.parametrize("minor", [7, 8, 12])
def test_schema_json_names_what_op_plugin_records(opgen, corpus, tmp_path, minor):
    fork = corpus / "op-plugin/master"
    assert opgen("generate", fork / "op_plugin/config", "--out", tmp_path).returncode == 0
    ours, theirs = (keys_for(json.loads((root / SCHEMAS).read_bytes()), minor) for root in (tmp_path, fork))

    def names(keys):
        return {key.split("(")[0] for key in keys}

    # The hand-kept file lags behind defaults that were added later, so only most keys are the same text.
    assert {name for name in names(ours) ^ names(theirs) if name.startswith("func: ")} == set()
    assert len(ours & theirs) > 0.9 * len(theirs)
    cut_short = {key for key in theirs if key.startswith("func: ") and "->" not in key}
    assert cut_short and cut_short <= ours


def test_allowlist_has_exact_versions(repo):
    allowed = json.loads((repo / "generated/test/allowlist_for_publicAPI.json").read_bytes())["torch_npu"]
    assert "npu_add_custom" in allowed["all_version"]
    assert (allowed["v2.6"], allowed["v2.7"]) == ([], ["npu_add_custom_", "npu_top_last"])


@pytest.mark.parametrize("name", ["op_plugin_functions.yaml", "derivatives.yaml", "deprecated.yaml"])
def test_json_schema_accepts_real_specs_and_refuses_a_typo(opgen, corpus, repo, name):
    validator = jsonschema.Draft7Validator(json.loads(opgen("json-schema", name).stdout))
    validator.check_schema(validator.schema)
    for folder in (repo / "specs", corpus / "op-plugin/master/op_plugin/config"):
        spec = yaml.safe_load((folder / name).read_bytes())
        validator.validate(spec)
    assert not validator.is_valid({**spec, "custmo": []})
