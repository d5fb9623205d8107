"""`opgen lsp`, driven by a real client in a small fork whose path and text have Chinese and emoji."""

import json
import shutil
import subprocess

import pytest
import pytest_asyncio
from editing import Editor
from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pytest_lsp import LanguageClient, client_capabilities

pytestmark = [pytest.mark.asyncio, pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")]
in_every_encoding = pytest.mark.parametrize("editor", ["utf-16", "utf-8", "utf-32"], indirect=True)

BY_HAND = [
    ("ops/aclops/ByHand.cpp", 2, "npu_by_hand"),
    ("ops/opapi/ByHand.cpp", 7, "npu_by_hand"),
    ("python/meta/_meta_registrations.py", 7, "npu_by_hand"),
    ("config/derivatives.yaml", 2, "npu_by_hand"),
]


@pytest.fixture
def fork(repo, tmp_path):
    return shutil.copytree(repo / "tests/editor", tmp_path.resolve() / "我的 fork #1")


@pytest.fixture
def spec(fork):
    return fork / "op_plugin/config/op_plugin_functions.yaml"


@pytest_asyncio.fixture
async def editor(request, opgen, fork):
    encoding, published, client = getattr(request, "param", "utf-16"), [], LanguageClient()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda report: published.append(report))
    watched = []

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(asked):
        watched.extend(watcher["globPattern"] for watcher in asked.registrations[0].register_options["watchers"])

    await client.start_io(str(opgen.path), "lsp")
    capabilities = client_capabilities("neovim")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    capabilities.workspace.did_change_watched_files = types.DidChangeWatchedFilesClientCapabilities(True)
    result = await client.initialize_session(types.InitializeParams(capabilities, root_uri=fork.as_uri()))
    assert result.capabilities.position_encoding == encoding
    yield Editor(client, fork, encoding, published, watched)
    await client.shutdown_session()
    await client.stop()
    assert client._server.returncode == 0


def errors(diagnostics):
    return [found for found in diagnostics if found.severity == types.DiagnosticSeverity.Error]


@in_every_encoding
@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("对 ", "对\xa0")])
async def test_a_slip_is_shown_where_it_is_and_its_fix_mends_it(editor, spec, dress):
    clean = dress(editor.text(spec))
    editor.open(spec, clean)
    assert errors(await editor.diagnostics()) == []
    for old, new, code, word in [
        ("|| x.size", "|| x.szie", "unknown-name", "szie"),
        ("that: x.dim() > 1", "that: x.dim() > factr", "unknown-name", "factr"),
        (", that:", ", thta:", "unknown-key", "thta"),
    ]:
        editor.replace(spec, old, new)
        [error] = errors(await editor.diagnostics())
        assert (error.code, editor.covered(spec, error.range)) == (code, word)
        [fix] = await editor.fixes(spec, error.range)
        [edit] = fix.edit.changes[spec.as_uri()]
        assert editor.edited(spec, edit) == (clean.replace("> 1", "> factor") if word == "factr" else clean)
        assert not await editor.fixes(spec, error.range, only=["refactor"])
        editor.replace(spec, new, old)
        assert errors(await editor.diagnostics()) == []


async def test_the_editor_shows_what_check_shows(editor, opgen, spec, fork):
    meta = fork / "op_plugin/python/meta/_meta_registrations.py"
    meta.write_text(meta.read_text().replace("(x, dim)", "(x)"))
    (spec.parent / "opgen.yaml").write_text("deny: [missing-body]\n")
    checked = json.loads(opgen("check", spec.parent, "--format", "json").stdout)["diagnostics"]
    assert {"meta-signature", "missing-body"} <= {found["code"] for found in checked}
    editor.open(spec)
    await editor.drift(spec)
    await editor.until(lambda: editor.shown(meta))
    shown = [
        (str(path), found.range.start.line + 1, found.code, found.severity.name.lower())
        for path in (spec, meta)
        for found in editor.shown(path)
    ]
    assert sorted(shown) == sorted(
        (found["file"], found["line"], found["code"], found["severity"]) for found in checked
    )

    editor.open(meta)
    editor.replace(meta, "meta(x)", "meta(x, dim)")
    await editor.until(lambda: not editor.shown(meta))
    editor.close(meta)
    await editor.until(lambda: editor.shown(meta))
    editor.close(spec)
    await editor.until(lambda: not editor.shown(meta) and not editor.shown(spec))


async def test_the_baseline_is_respected_and_watched(editor, opgen, spec):
    baseline = spec.with_name("opgen_baseline.txt")
    editor.open(spec)
    await editor.drift(spec)
    assert opgen("check", spec.parent, "--write-baseline").returncode == 0
    assert f"**/{baseline.name}" in editor.watched
    event = types.FileEvent(baseline.as_uri(), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.until(lambda: not editor.shown(spec))

    editor.replace(spec, "npu_bodiless", "npu_new")
    assert editor.covered(spec, (await editor.drift(spec)).range) == "npu_new"
    [stale] = await editor.until(lambda: editor.shown(baseline))
    [fix] = await editor.fixes(baseline, stale.range)
    [edit] = fix.edit.changes[baseline.as_uri()]
    assert (stale.code, "npu_bodiless" in editor.edited(baseline, edit)) == ("stale-baseline", False)


async def test_the_preferred_fixes_are_the_edits_of_fix(editor, opgen, spec):
    clean = editor.text(spec)
    slipped = clean.replace("else: 维度不对 🚀, that", "else: 维度不对 🚀, thta").replace("x, int dim", "x， int dim")
    spec.write_text(slipped.replace("op_api: v2.7", "op_api: 2.7"), encoding="utf-8")
    editor.open(spec)
    for _ in range(3):
        [fix] = await editor.fixes(spec, errors(await editor.diagnostics())[0].range)
        assert fix.is_preferred
        editor.open(spec, editor.edited(spec, *fix.edit.changes[spec.as_uri()]))
    assert opgen("check", spec.parent, "--fix").returncode == 0
    assert editor.text(spec) == spec.read_text(encoding="utf-8") == clean


async def test_an_edit_that_fix_would_drop_is_not_preferred(editor, spec):
    entry = "- func: npu_m(Tensor x, Tensor? mask) -> Tensor\n  op_api: v2.7\n  meta: {y: {size: maks, dtype: x}}\n"
    editor.open(spec, f"all_version: [v2.7]\ncustom:\n{entry}")
    [error] = errors(await editor.diagnostics())
    [fix] = await editor.fixes(spec, error.range)
    assert (fix.title, fix.is_preferred) == ("Change `maks` to `mask`", False)


async def test_drift_follows_its_line_and_does_not_flicker(editor, spec):
    editor.open(spec)
    await editor.drift(spec)
    start = len(editor.published)
    for old, new in [
        ("custom:\n", "custom:\n  # 新的\n\n"),
        ("    checks:", "    checks: {"),
        ("checks: {", "checks:"),
    ]:
        editor.replace(spec, old, new)
        [drift] = [found for found in await editor.diagnostics() if found.code == "missing-body"]
        assert editor.covered(spec, drift.range) == "npu_bodiless"
    assert all("missing-body" in [found.code for found in report.diagnostics] for report in editor.published[start:])
    editor.replace(spec, "  - func: npu_bodiless(Tensor x) -> Tensor\n    op_api: all_version\n", "")
    assert await editor.diagnostics() == []


async def test_a_burst_of_keystrokes_is_not_checked_one_by_one(editor, spec):
    editor.open(spec)
    for _ in range(200):
        editor.replace(spec, "# 算子", "# 算子子")
    editor.replace(spec, "aclnnScale, x", "aclnnScale, y")
    [error] = errors(await editor.diagnostics())
    assert editor.covered(spec, error.range) == "y"
    assert len(editor.published) < 100


@in_every_encoding
async def test_completion_goes_by_the_place_in_the_file(editor, spec):
    clean = editor.text(spec)
    end, outputs = "factor, rows, scaled\n", "{size: one_per_row(x), dtype: x}"
    for old, new, offered, absent in [
        ("custom:", "off‸\ncustom:", {"official", "symint"}, {"custom", "func"}),
        (end, end + "    ‸\n", {"doc", "exposed"}, {"op_api", "exec", "custom"}),
        (end, end + "      con‸\n", {"contiguous"}, {"doc", "exec"}),
        (end, end + "  - ‸\n", {"func"}, {"exec"}),
        (end, end + "  ‸\n", {"func"}, {"op_api"}),
        (end, end + "    doc:\n      args:\n        ‸\n", {"x", "bias"}, {"summary"}),
        (outputs, "{size: x, ‸", {"dtype", "when"}, {"size", "exec"}),
        ("🚀, that: x.dim() > 1}", "🚀, th‸}", {"that"}, {"else"}),
        ("op_api: v2.7", "op_api: ‸", {"all_version", "v2.10"}, {"newest", "v2.9"}),
        ("op_api: v2.7", "op_api: [v2.7, v2.‸", {"newest", "v2.8"}, {"all_version"}),
        (end, end + "    device_check: ‸\n", {"NoCheck"}, {"x"}),
        ("|| x.size(0) > 0", "|| fa‸", {"factor", "rows", "one_per_row", "drop_dim", "at::kHalf"}, {"scaled", "dim"}),
        ("|| x.size(0) > 0", "|| 2 * (x.‸", {"size", "numel", "transpose"}, {"factor", "has_value"}),
        ("|| x.size(0) > 0", "|| bias.‸", {"has_value"}, {"numel"}),
        ("|| x.size(0) > 0", "|| bias->sizes().‸", {"back"}, {"numel"}),
        ("rows: x.size(0)", "rows: ‸", {"x"}, {"rows"}),
        (outputs, "{size: x, dtype: 'at::‸'}", {"kHalf"}, {"at::kHalf", "x"}),
        ("aclnnScale, x, bias", "aclnnScale, x, ‸", {"bias", "rows", "scaled"}, {"aclnnRetired"}),
        ("exec: aclnnScale", "exec: aclnn‸", {"aclnnRetired", "aclnnOnlyInCpp"}, {"bias", "aclnnScale"}),
        ("launch: twice", "launch: t‸", {"twice", "thrice"}, {"aclnnScale", "often"}),
        ("launch: twice, x, y, x.numel()", "defines:\n        - MORE\n      launch: ‸", {"twice", "often"}, {"x"}),
        ("blocks: 1", "blocks: vector‸", {"vector_core_count"}, {"twice"}),
        ("blocks: 1", "blocks: 1\n      strided: [‸]", {"x"}, {"y"}),
        ("blocks: 1", "blocks: 1\n      arguments: x, ‸", {"x", "y"}, {"twice"}),
        (end, end + "      structured_inherit: ‸\n", {"npu_by_hand.list"}, {"x"}),
    ]:
        editor.open(spec, clean)
        await editor.drift(spec)
        labels = set(await editor.complete(spec, old, new))
        assert (offered - labels, absent & labels) == (set(), set()), new

    for old, new, label, result in [
        ("|| x.size(0)", "|| fa‸", "factor", '🚀" || factor > 0'),
        ("🚀, that: x.dim() > 1}", "🚀, th‸}", "that", "🚀, that: }"),
        ("op_api: v2.7", "op_api: v2.1‸", "v2.10", "op_api: v2.10\n"),
        (end, end + "  f‸\n", "func", "scaled\n  - func: \n"),
    ]:
        editor.open(spec, clean)
        assert result in editor.edited(spec, (await editor.complete(spec, old, new))[label].text_edit)
    assert await editor.complete(spec, "# 算子", "# 算子 ‸") == {}


async def test_the_other_spec_files_have_their_own_completions(editor, spec):
    derivatives, settings = spec.with_name("derivatives.yaml"), spec.with_name("opgen.yaml")
    editor.open(derivatives)
    assert {"grad", "dim", "result"} <= set(await editor.complete(derivatives, "(grad)", "(‸)"))
    assert "v2.8" in await editor.complete(derivatives, "all_version", "‸")
    editor.open(settings, "allow: []\n")
    assert "missing-body" in await editor.complete(settings, "[]", "[missing-‸]")
    assert "target" in await editor.complete(settings, "\n", "\n‸")


@in_every_encoding
async def test_hover_shows_generated_code_and_types(editor, opgen, spec):
    editor.open(spec)
    [shown] = json.loads(opgen("show", spec.parent, "npu_scale", "--format", "json").stdout)["ops"]
    wanted = ("StructKernelNpuOpApi", "_generated_meta_registrations")
    adapter, meta = [part["text"].strip() for part in shown["generated"] if any(it in part["path"] for it in wanted)]
    text, _ = await editor.hover(spec, "npu_sc‸ale")
    assert adapter in text and meta in text
    assert "EXEC_NPU_CMD(aclnnRetired" in (await editor.hover(spec, "npu_ret‸ired"))[0]
    assert "ByHand.cpp:7" in (await editor.hover(spec, "npu_by‸_hand("))[0]
    for marked, covered, said in [
        ('🚀" || ‸x', "x", "x: Tensor"),
        ('🚀" || x.si‸ze', "x.size(0)", "x.size(0): int"),
        ("x.dim() ‸> 1", "x.dim() > 1", ": bool"),
        ("one_per‸_row", "one_per_row(x)", ": int[]"),
        ("x, bi‸as,", "bias", "bias: Tensor?"),
        ("ro‸ws, scaled", "rows", "rows: int"),
        ("🚀, th‸at", "that", "The condition"),
    ]:
        text, found = await editor.hover(spec, marked)
        assert (found, said in text) == (covered, True), text
    assert await editor.hover(spec, "# 算‸子") is None


@in_every_encoding
async def test_definition_leads_to_what_people_wrote(editor, spec):
    editor.open(spec)
    functions, derivatives = "config/op_plugin_functions.yaml", spec.with_name("derivatives.yaml")
    assert await editor.definitions(spec, "npu_by‸_hand(") == BY_HAND
    assert await editor.definitions(spec, "acl‸_op") == BY_HAND[:1]
    assert await editor.definitions(spec, "npu_by‸_hand.list") == [("ops/opapi/ByHand.cpp", 2, "npu_by_hand")]
    assert await editor.definitions(spec, "launch: tw‸ice") == [("config/kernels/twice.asc", 3, "twice")]
    assert await editor.definitions(spec, "one_per‸_row") == [("config/rules.yaml", 2, "one_per_row")]
    assert await editor.definitions(spec, "mode, fac‸tor") == [(functions, 5, "factor")]
    assert await editor.definitions(spec, "ro‸ws, scaled") == [(functions, 12, "rows")]
    assert await editor.definitions(derivatives, "npu_by‸_hand") == [(functions, 16, "npu_by_hand")]
    assert await editor.definitions(derivatives, "npu_tw‸ice") == [(functions, 32, "npu_twice")]


async def test_show_says_where_the_hand_written_parts_are(opgen, repo, spec, fork):
    def parts(specs, op):
        shown = json.loads(opgen("show", specs, op, "--format", "json").stdout)["ops"][0]["hand_written"]
        for part in shown:
            line = (specs / part["file"]).read_text(encoding="utf-8").split("\n")[part["line"] - 1]
            assert line[part["column"] - 1 :].startswith(part["name"].split("::")[-1])
        return [part["part"] for part in shown]

    assert parts(spec.parent, "npu_by_hand") == ["body", "body", "meta", "derivative"]
    assert parts(spec.parent, "npu_scale") == []
    assert parts(repo / "examples/cann-operator/specs", "gated_halves") == ["kernel", "tiling"]
    assert parts(repo / "examples/direct-launch/specs", "ascendc_add") == ["kernel", "derivative"]
    assert parts(repo / "specs", "npu_add_custom_backward") == ["body"]
    line = "hand-written body: op_api::npu_by_hand (op_plugin/ops/opapi/ByHand.cpp:7:23)\n"
    assert line in opgen("show", "op_plugin/config", "npu_by_hand", cwd=fork).stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("exec: aclnnRetired", "exec: 'aclnnRetired"),
        ("out: {size: x, dtype: x}", "out: {size: x,"),
        ("    op_api: v2.7", "   op_api: v2.7"),
        ("    op_api: v2.7", "\top_api: v2.7"),
        ("    op_api: v2.7", "    op_api: v2.7\n    expo"),
        ("npu_bodiless(Tensor x) -> Tensor", "npu_bodiless(Tensor x,"),
        ("\n  - func: npu_retired", "\n  - \n  - func: npu_retired"),
        ("    acl_op: all_version\n", "    acl_op: all_version\n    doc: {summary: [\n"),
        ("custom:\n", "official: [\ncustom:\n"),
    ],
)
async def test_everything_works_in_a_file_that_was_never_sound(editor, spec, old, new):
    editor.open(spec, editor.text(spec).replace(old, new))
    assert errors(await editor.diagnostics())
    assert "EXEC_NPU_CMD(aclnnScale" in (await editor.hover(spec, "npu_sc‸ale"))[0]
    assert await editor.definitions(spec, "npu_by‸_hand(") == BY_HAND
    assert {"npu_scale", "npu_bodiless", "npu_twice"} <= {op.name for op in (await editor.outline(spec))[-1].children}
    assert "factor" in await editor.complete(spec, "|| x.size(0)", "|| ‸")


async def test_an_entry_with_an_error_has_types_but_no_generated_code(editor, spec):
    editor.open(spec, editor.text(spec).replace("aclnnScale, x,", "aclnnScale, y,"))
    assert "Nothing is generated" in (await editor.hover(spec, "npu_sc‸ale"))[0]
    assert "rows: int" in (await editor.hover(spec, "ro‸ws, scaled"))[0]


async def test_the_outline_has_sections_and_their_ops(editor, spec):
    editor.open(spec)
    versions, custom = await editor.outline(spec)
    names = ["npu_scale", "npu_by_hand", "npu_by_hand.list", "npu_bodiless", "npu_retired", "npu_twice"]
    assert (versions.name, custom.name, [op.name for op in custom.children]) == ("all_version", "custom", names)
    assert [editor.covered(spec, op.selection_range) for op in custom.children] == names
    assert editor.covered(spec, custom.children[3].range).endswith("-> Tensor\n    op_api: all_version")


async def test_files_outside_a_project_and_bad_requests_do_no_harm(editor, spec, tmp_path):
    client = editor.client
    for name in ["notes.yaml", "derivatives.yaml"]:
        editor.open(tmp_path.resolve() / name, "backward: [\n")
        assert await editor.diagnostics() == []
    unnamed = types.TextDocumentItem("untitled:1", "yaml", 0, "custom:")
    client.text_document_did_open(types.DidOpenTextDocumentParams(unnamed))
    editor.open(spec)
    for uri in ["untitled:1", "file:///absent/rules.yaml", "file:%ff", spec.as_uri()]:
        for line, character in [(0, 6), (2, 10**9), (10**9, 0)]:
            place = types.TextDocumentIdentifier(uri), types.Position(line, character)
            assert not await client.text_document_hover_async(types.HoverParams(*place))
            assert not await client.text_document_definition_async(types.DefinitionParams(*place))
    with pytest.raises(JsonRpcMethodNotFound):
        await client.protocol.send_request_async("opgen/unheardOf", {})
    assert len(await editor.outline(spec)) == 2


async def test_a_project_that_is_not_saved_yet_is_checked(editor, tmp_path):
    spec = tmp_path.resolve() / "new/op_plugin_functions.yaml"
    editor.open(spec, "all_version: [v2.7]\ncustmo: []\n")
    assert [found.code for found in await editor.diagnostics()] == ["unknown-key"]


async def test_a_project_with_npu_custom_yaml_is_served(editor, repo, tmp_path):
    project = shutil.copytree(repo / "tests/npu_custom", tmp_path.resolve() / "quick")
    spec, derivatives = project / "npu_custom.yaml", project / "npu_custom_derivatives.yaml"
    editor.open(spec, editor.text(spec).replace("op_api:", "op_apis:", 1))
    assert [found.code for found in errors(await editor.diagnostics())] == ["unknown-key"]
    editor.open(derivatives)
    assert "grad" in await editor.complete(derivatives, "(grad", "(‸")


async def test_a_message_that_is_no_json_does_not_end_the_session(opgen, spec):
    outline = {"method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": spec.as_uri()}}}
    messages = [
        {"id": 1, **outline},
        {"id": 2, "method": "initialize", "params": {}},
        "{",
        {"method": "textDocument/didChange", "params": 7},
        {"id": 3, **outline},
        {"id": 4, **outline, "method": "textDocument/hover"},
        {"id": 5, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [message if isinstance(message, str) else json.dumps(message) for message in messages]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    done = subprocess.run([opgen.path, "lsp", "--stdio"], input=stream, capture_output=True, timeout=60)
    replies = [json.loads(part.split(b"\r\n\r\n")[1]) for part in done.stdout.split(b"Content-Length")[1:]]
    early, started, *logs, flat, without_position, _ = replies
    assert (done.returncode, early["error"]["code"], len(logs)) == (0, -32002, 2)
    assert without_position["error"]["code"] == -32602
    assert started["result"]["capabilities"]["positionEncoding"] == "utf-16"
    assert (flat["result"][2]["name"], flat["result"][2]["containerName"]) == ("npu_scale", "custom")
