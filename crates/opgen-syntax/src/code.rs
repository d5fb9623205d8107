//! The kinds of fault that opgen reports. This one table gives the codes in messages, `opgen explain`,
//! the names that `allow` and `deny` take, and the list in the docs. A code keeps its name for good.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $severity:ident $variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The severity before `opgen.yaml` has its say.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            fn lines(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$($doc),+],)*
                }
            }
        }
    };
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// One line on what is wrong.
    pub fn summary(self) -> &'static str {
        self.lines()[0].trim()
    }

    /// Why it matters and what to do, wrapped for a terminal.
    pub fn explanation(self) -> String {
        self.lines()[1..].iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n")
    }
}

codes! {
    /// A file is not text in an encoding that opgen reads.
    /// It has a control character, or text outside comments that is neither Unicode nor clearly GBK.
    /// Save the file as UTF-8.
    Error InvalidEncoding = "invalid-encoding",
    /// A file's text is not Unicode, and was read as GBK.
    /// Check the quoted line, and save the file as UTF-8.
    Warning LegacyEncoding = "legacy-encoding",
    /// A project's `gen.sh` has the lines of an earlier `opgen adopt`, which can delete hand-written files.
    /// Run `opgen adopt` again. Until then, `generate` stops the script if a file is at risk.
    Warning StaleAdoption = "stale-adoption",
    /// Input is larger, or more deeply nested, than opgen accepts.
    /// The limits lie far above real use, so this usually means a wrong or damaged file.
    Error LimitExceeded = "limit-exceeded",
    /// A file holds the markers of an unresolved merge conflict.
    /// Keep one side of each conflict, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines.
    Error MergeConflict = "merge-conflict",
    /// A line is indented with a tab.
    /// YAML allows only spaces in indentation.
    Error TabIndentation = "tab-indentation",
    /// A full-width, typographic or invisible character stands where ASCII is needed.
    /// Input methods and word processors put these in. They are fine in comments, strings and `doc`.
    Error LookalikeCharacter = "lookalike-character",
    /// A file is not valid YAML.
    /// The usual causes are indentation, and an unquoted C++ expression with `: ` in it. Nothing
    /// else in the file is checked until it is mended.
    Error YamlSyntax = "yaml-syntax",
    /// A mapping has the same key twice.
    /// Other YAML readers keep the last and lose the first. In a list of entries, the cause is often
    /// a missing `-`.
    Error DuplicateKey = "duplicate-key",
    /// A key means nothing where it stands.
    /// It is misspelt, or indented to the wrong level. `opgen json-schema` gives editors the keys.
    Error UnknownKey = "unknown-key",
    /// A required key is absent.
    /// The message names the key, and its help says what the key holds.
    Error MissingKey = "missing-key",
    /// A value is the wrong kind of YAML.
    /// For example, a list stands where text is needed. Put text that starts with `[` or `{` in quotes.
    Error WrongType = "wrong-type",
    /// A value is not one that its key accepts.
    /// The message says what the key takes.
    Error InvalidValue = "invalid-value",
    /// Two keys cannot both hold.
    /// For example, an output that is a `copy_of` a tensor has that one's size, so it cannot have `size` too.
    Error ConflictingKeys = "conflicting-keys",
    /// A key, or a whole entry, has no effect.
    /// Something else is probably missing, such as the `op_api` versions of an op with `gen_opapi`.
    /// Add that, or delete what is unused.
    Warning NoEffect = "no-effect",
    /// A schema does not follow PyTorch's grammar.
    /// The form is `name.overload(Type name=default, *, Type keyword_only) -> (Type, Type)`.
    Error SchemaSyntax = "schema-syntax",
    /// A schema names a type that operators cannot have.
    /// Schemas have their own spellings: `int` for `int64_t`, `float` for `double`, `str`, `int[]`
    /// and `Tensor?`. TorchScript's dictionaries, tuples and classes are not supported.
    Error UnknownType = "unknown-type",
    /// A name is declared twice in one op.
    /// Arguments, `new_params`, outputs and opgen's own locals share one C++ scope.
    Error DuplicateName = "duplicate-name",
    /// A name cannot be used in C++.
    /// It is a keyword, a macro, a name that torch or generated code needs, or not an identifier.
    /// Choose another.
    Error InvalidName = "invalid-name",
    /// A name has two meanings, and one hides the other.
    /// A formula reads an argument that is named like a result or a gradient, a package is named
    /// like a module of Python's standard library, an operator like one of CANN's, or an op that writes has an argument whose name `torch.compile`
    /// needs, such as `mode`. Choose another name.
    Warning AmbiguousName = "ambiguous-name",
    /// torch cannot register an op that takes or returns this type.
    /// The schema grammar allows more types than torch's dispatcher can pass to C++, and some releases lack a type.
    Error UnsupportedType = "unsupported-type",
    /// A fork's op is listed for a torch version that lacks one of its types.
    /// torch_npu will not load on that version. Change the type, or leave the version out of the op's.
    Warning TypeNotInVersion = "type-not-in-version",
    /// A `reference` is not valid Python.
    /// It is one expression, or the statements of a function that end in `return`.
    Error PythonSyntax = "python-syntax",
    /// A default is not a value of its argument's type.
    /// `None` needs an optional type, a string needs quotes, and booleans are `True` and `False`.
    Error InvalidDefault = "invalid-default",
    /// A default has the wrong type, though torch accepts it.
    /// `int n=1.5` is truncated by C++, and `Tensor x=None` is an undefined tensor. A call of `torch.ops`
    /// that relies on such a default can fail. Write a value of the argument's type, or change the type.
    Warning LooseDefault = "loose-default",
    /// An argument stands where torch does not allow it.
    /// A positional argument with no default cannot follow one with a default.
    Error ArgumentOrder = "argument-order",
    /// A schema does not say truly what the op writes.
    /// Autograd and `torch.compile` trust the annotations, and may drop or reorder a call that writes
    /// a tensor not marked `Tensor(a!)`. For an op that has only side effects, such as printing or
    /// communication, allow this code in `opgen.yaml`.
    Warning UndeclaredMutation = "undeclared-mutation",
    /// An extension's op returns an argument that it writes.
    /// `torch.compile` cannot functionalize such a custom op, so it works only in eager mode. Return
    /// `()`, or only new tensors. If eager mode is enough, allow this code for the op in `opgen.yaml`.
    Warning ReturnsArgument = "returns-argument",
    /// torch accepts a schema, but torch_npu's build will not.
    /// That build reads schemas with torchgen, whose grammar is narrower than torch's own. A derivative that
    /// torchgen refuses is an error.
    Warning TorchgenRejects = "torchgen-rejects",
    /// Versions are not written in one of the accepted forms.
    /// The forms are `all_version`, `v2.7`, `v2.5, v2.6`, `[v2.1, v2.4]` and `[v2.1, newest]`. Square
    /// brackets always make an inclusive range.
    Error InvalidVersion = "invalid-version",
    /// A file is laid out as it was before op-plugin 7.1.
    /// Update the fork, or convert the file. What a generator writes for one torch version has that layout too, and is not a spec.
    Error OldLayout = "old-layout",
    /// A version is not in `all_version`.
    /// Add it there, or name one that is listed.
    Error UnknownVersion = "unknown-version",
    /// `derivatives.yaml` lacks a version that the ops have.
    /// For that version no op would get a backward. Keep the two `all_version` lists the same.
    Warning VersionListsDiffer = "version-lists-differ",
    /// Two entries define the same thing for one torch version.
    /// Narrow the versions of one, or give it another overload name. Overloads also need different
    /// C++ parameter types, unless they share one hand-written function.
    Error DuplicateEntry = "duplicate-entry",
    /// An entry refers to an op that the specs do not have in those versions.
    /// The entry is still passed on, since torch or torch_npu itself may define the op. If so, allow
    /// this code for that op in `opgen.yaml`.
    Warning UnknownOp = "unknown-op",
    /// An entry repeats an op's schema, and the two differ.
    /// torch_npu's build matches derivatives to ops by their whole text. Copy the op's schema.
    /// It is an error when the formulas of a custom op rely on what differs.
    Warning StaleSignature = "stale-signature",
    /// `structured_inherit` does not lead to an op that this one can be made from.
    /// It names the `.out` overload, which needs `op_api` in every version that this op has.
    Error InvalidInherit = "invalid-inherit",
    /// `exec` does not start with a kernel, or passes what no kernel can take.
    /// It is the aclnn function's name, and then its arguments: `aclnnAdd, x, y, alpha, out`. An optional
    /// number needs `value_or`. In a list of alternatives, one with no `when` goes last.
    Error InvalidExec = "invalid-exec",
    /// `exec` passes a name that the op does not have.
    /// It can pass arguments, `new_params`, outputs, and expressions over them.
    Error UnknownExecArgument = "unknown-exec-argument",
    /// A key names an argument that the op does not have, or one of the wrong type.
    /// Derivatives, `name`, `contiguous` and the `cpu_scalar` keys all name tensor arguments.
    Error UnknownArgument = "unknown-argument",
    /// The outputs that an entry describes are not the ones that its schema returns.
    /// Each new tensor that the op returns needs one output, and an out op's outputs are named after
    /// its out arguments. Mark an output that is not returned with `scratch: true`.
    Error OutputMismatch = "output-mismatch",
    /// An output is never passed to the kernel.
    /// The op then returns memory that nothing wrote, or an unchanged copy. Pass it in `exec`, or give it a `fill`.
    Warning UnusedOutput = "unused-output",
    /// A generated adapter never reads an argument.
    /// What a caller passes then changes nothing, and a kernel that expects it is called with too few
    /// arguments. If only a derivative needs it, allow this code for the op.
    Warning UnusedArgument = "unused-argument",
    /// An expression is not valid C++.
    /// Sizes, dtypes, `new_params`, `checks` and derivative formulas are C++ expressions.
    Error ExpressionSyntax = "expression-syntax",
    /// YAML read an expression as a mapping or a list.
    /// Put a brace list in quotes: `size: '{x.size(0), k}'`.
    Error UnquotedExpression = "unquoted-expression",
    /// An expression uses a name that is not in scope.
    /// It can use the op's arguments and earlier `new_params`. A constant from C++ needs its
    /// namespace, or a name in capitals.
    Error UnknownName = "unknown-name",
    /// A function's name is one slip away from a helper that opgen knows.
    /// opgen cannot see a fork's own helpers, so it passes the name on, and derives no Meta from it.
    Warning MisspeltHelper = "misspelt-helper",
    /// An expression has the wrong type for its place.
    /// For example, a size is an optional tensor, or a dtype is compared with a number.
    Error TypeMismatch = "type-mismatch",
    /// An expression has to be understood by opgen, and is outside its subset of C++.
    /// `meta` and shape rules exist only to be translated, so they cannot call helpers that opgen
    /// does not know. Describe the helper as a shape rule.
    Error OutsideSubset = "outside-subset",
    /// A list is a view of a temporary that is gone before the kernel is launched.
    /// `at::IntArrayRef` owns nothing, so the adapter would read freed stack memory. Use an owning
    /// list, such as `c10::SmallVector<int64_t, 8>{0, 1}`.
    Warning DanglingList = "dangling-list",
    /// An expression assigns to something.
    /// C++ has no keyword arguments: `f(alpha=0.3)` overwrites `alpha` and passes the constant. Pass
    /// values by position, and compare with `==`.
    Error Assignment = "assignment",
    /// A formula calls an op with a number of arguments that none of its overloads takes.
    /// In a fork this is a warning, because a hand-written helper may share the op's name.
    Warning ArgumentCount = "argument-count",
    /// A derivative does not have one gradient, or one flag, for each thing that needs one.
    /// `output_differentiability` has one item for each result. `grads` has one for each
    /// differentiable result, and a formula gives one gradient for each name in its key.
    Error GradientCount = "gradient-count",
    /// A fork's formula depends on an argument that the op writes and does not return.
    /// torch_npu's build keeps neither its old value nor its new history. Return what the formula needs as a result.
    Error UntrackedWrite = "untracked-write",
    /// A fork's formula reads a result that has no gradient, so it has no second derivative.
    /// It raises under `create_graph` and torch.func. Compute it again in the formula, or make it
    /// differentiable. If it is a constant, such as a mask, read it with `.detach()`.
    Warning ConstantResult = "constant-result",
    /// A kernel's source cannot be read, or does not define the kernel that `launch` names.
    /// `source` is a file under the spec folder. The kernel is a `__global__` function in it, or in a
    /// header beside it that it includes, and returns `void`.
    Error KernelSource = "kernel-source",
    /// `launch` does not give a kernel what its parameters take.
    /// A pointer takes a tensor, a number takes a number, and a struct takes a `tiling` with a value
    /// for each of its fields.
    Error LaunchMismatch = "launch-mismatch",
    /// Nothing holds a tensor's dtype to the one that its kernel reads.
    /// A `GM_ADDR` takes any tensor, and the kernel would misread another dtype. Test `scalar_type()` in
    /// `checks`, give `launch` for each dtype, or declare the parameter as `__gm__ float*` or the like.
    Warning OpenDtype = "open-dtype",
    /// A CANN operator does not fit its op's schema, or its lists do not fit each other.
    /// Its operands are the op's tensors, and its attributes are the other arguments. Each operand has
    /// as many dtypes and formats as the others, or one.
    Error InvalidOperator = "invalid-operator",
    /// An operator's entry differs from the `OpDef` in its folder.
    /// CANN makes the aclnn entry from the `OpDef`, and opgen the adapter from the entry. So both need the same
    /// inputs, outputs and attributes in the same order, the same combinations of dtypes, and the same `strided`.
    Error OpDefMismatch = "op-def-mismatch",
    /// torchair's GE mode cannot take an operator's op.
    /// Its converter raises an error with the same reason. Eager mode and the other backends of `torch.compile` do not
    /// use the converter. If those are enough, `allow` this code in the entry.
    Warning GraphMode = "graph-mode",
    /// A part of an operator's own project has no counterpart in its entry, or in the build.
    /// It is a statement, a call or an `#ifdef` of the `OpDef` that opgen cannot read, or a file that is not built. See whether the
    /// op needs it. If it does not, remove it, or `allow` this code in the entry.
    Warning LeftOut = "left-out",
    /// A file given to `opgen import` is not one that it can read.
    /// It takes msopgen's prototype JSON, C++ with `m.def("...")` schemas, or an operator project's folder.
    Error InvalidPrototype = "invalid-prototype",
    /// An imported entry has a gap that only its author can fill.
    /// A prototype or a header does not say everything, such as the sizes of its outputs. Replace each `TODO`, and
    /// write the kernel and the tiling function. Until then, what depends on them is not generated.
    Warning Unfinished = "unfinished",
    /// An op has neither `gen_opapi` nor a hand-written body.
    /// The build will fail on it. In an extension, define the function that the generated `csrc/ops.h`
    /// declares, in any `.cpp` file of the spec folder's `csrc/`. In a fork, define it in the namespace
    /// of each of the op's backends, for each of that backend's versions.
    Warning MissingBody = "missing-body",
    /// A sample is not a call that its op accepts.
    /// It gives each argument that has no default. A tensor is a dtype and a shape, as in
    /// `float16[8, 2048]`, and may add the range of its values: `int64[8] in 0..4`.
    Error InvalidSample = "invalid-sample",
    /// An ATB function's definition cannot be found, or cannot be wrapped.
    /// Each `impl_name` in `atb_ops.yaml` needs exactly one definition in `ops/atb/*.cpp`, with a name
    /// for every parameter.
    Error AtbDefinition = "atb-definition",
    /// A template that overrides a built-in one cannot be used.
    /// It is not one of the three that can be replaced, its syntax is wrong, or it reads a variable that
    /// does not exist. Or it never reads a variable that holds an op's checks.
    Error InvalidTemplate = "invalid-template",
    /// An op has both `gen_opapi` and a hand-written body.
    /// The linker will find two definitions. Delete one, or keep them to different versions.
    Warning DuplicateBody = "duplicate-body",
    /// A hand-written Meta function cannot take a call that its schema allows.
    /// torch passes positional arguments by position and the rest by keyword, and leaves out those that
    /// have their default values. So the function needs the schema's order, keywords and defaults.
    Warning MetaSignature = "meta-signature",
    /// A hand-written Meta function has another default than its schema.
    /// torch leaves out an argument that has the schema's default, so the function sees its own. A
    /// parameter that the function never reads is not reported.
    Warning MetaDefault = "meta-default",
    /// A hand-written Meta function returns another number of values than its schema.
    /// The call then raises on meta and fake tensors, and so under `torch.compile`.
    Warning MetaResults = "meta-results",
    /// A hand-written Meta function gives an output another size or dtype than its spec does.
    /// A compiled graph then plans for a tensor that the op does not return. Mend the function, or
    /// delete it, so that opgen derives one.
    Warning MetaOutput = "meta-output",
    /// A hand-written Meta function keeps an input's strides, and the adapter does not.
    /// `empty_like` copies the layout of a transposed tensor, but the adapter's result is contiguous, so
    /// a compiled graph reads the wrong elements. Pass `memory_format=torch.contiguous_format`.
    Warning MetaStrides = "meta-strides",
    /// A hand-written Meta function divides a size with `/`.
    /// That gives a float, which is no size, and `int(...)` of a symbolic float either fails or fixes
    /// the size for good. Divide with `//`.
    Warning MetaFloatSize = "meta-float-size",
    /// A hand-written Meta function, or a helper of one, reads a name that is not defined.
    /// Python raises only when that line runs, which may be in a branch that no test takes.
    Warning MetaUndefinedName = "meta-undefined-name",
    /// A Meta function is registered for a torch version that does not have its op.
    /// It serves nothing there, and can make `import torch_npu` raise. Register it under a test of
    /// `torch.__version__`, or delete it.
    Warning MetaWithoutOp = "meta-without-op",
    /// An op is given two Meta functions for one torch version.
    /// The second registration makes `import torch_npu` raise. Delete one.
    Warning DuplicateMeta = "duplicate-meta",
    /// A public op has no Meta function, neither hand-written nor derived.
    /// `torch.compile` and graph capture fail on it. An op is public if it is exposed or in the
    /// allowlist. `opgen show` says why opgen derives none.
    Warning MissingMeta = "missing-meta",
    /// An exposed op has no docstring.
    /// Give its entry a `doc`, or write one in the fork's `_op_plugin_docs.py`.
    Warning MissingDocstring = "missing-docstring",
    /// A hand-written docstring is attached to nothing.
    /// Its name is not an op's, or a later docstring replaces it. torch_npu passes over it in silence.
    Warning StaleDocstring = "stale-docstring",
    /// The signature in a hand-written docstring is not the op's.
    /// Its parameters, defaults or number of results differ. A generated docstring cannot drift: give
    /// the entry a `doc`, and delete this one.
    Warning DocstringSignature = "docstring-signature",
    /// The prototype on a hand-written API page is not the op's.
    /// `--fix` mends the prototype, and leaves the prose to you. A generated page cannot drift: set `api_pages`, give
    /// the entry a `doc`, and delete this one.
    Warning PagePrototype = "page-prototype",
    /// An official entry is not an op of the torch that `--python` has.
    /// torch_npu calls the entry's C++ with torch's arguments, so the build fails, or a value is converted in silence.
    /// Arguments may have other names, and `int` may stand for `SymInt`.
    Error OfficialSchema = "official-schema",
    /// A kernel for a composite op takes away its backward.
    /// torch has no formula for such an op, and follows the ops that it calls. The NPU kernel's results get no gradient,
    /// and nothing raises. `check` sees this with `--python`.
    Warning LostBackward = "lost-backward",
    /// The allowlist lacks an exposed op, or a section for a torch version.
    /// `test/allowlist_for_publicAPI.json` has `all_version` and exact versions, but no ranges, so each
    /// new version needs a section of its own.
    Warning MissingListEntry = "missing-list-entry",
    /// The recorded signatures lack an op.
    /// op-plugin's compatibility test fails on an op that `torch_npu_OpApi_schema_all.json` does not
    /// have. In an adopted fork, `opgen generate` records new ops.
    Warning UnrecordedSignature = "unrecorded-signature",
    /// The allowlist, or the recorded signatures, have an entry that the specs do not bear out.
    /// The op is gone, or is not in that version, or its schema has changed so as to break callers.
    Warning StaleListEntry = "stale-list-entry",
    /// A hand-written file of a fork cannot be parsed.
    /// What it holds is not checked against the specs until it is mended.
    Warning UnreadableSource = "unreadable-source",
    /// `exec` does not give a kernel what its header declares.
    /// The call goes through an untyped pointer, so nothing is converted: a `double` for a `float` is
    /// read as another number. Pass the declared arguments, with a cast where one is needed.
    Warning KernelMismatch = "kernel-mismatch",
    /// A kernel has nearly the name of one that a header declares, or that the op launches.
    /// Kernels are looked up by name, so a slip shows only when the op runs.
    Warning UnknownKernel = "unknown-kernel",
    /// An item of `allow` silences nothing.
    /// Remove it, or it will hide the warning when that comes back.
    Warning StaleAllow = "stale-allow",
    /// A line of the baseline stands for no warning.
    /// The warning has been mended, or the line is damaged. `opgen check --fix` removes the lines of
    /// mended warnings, and `--write-baseline` records all of today's.
    Warning StaleBaseline = "stale-baseline",
    /// An op's Meta function and its adapter gave different results for one call.
    /// `opgen trace` ran both. `torch.compile` plans memory from Meta's answer, so a graph with this call
    /// fails, or reads the wrong elements. The adapter decides what a kernel gets, so mend the Meta.
    Error MetaDiffers = "meta-differs",
    /// An official op returned other sizes or dtypes on the NPU than on the CPU.
    /// `opgen trace --official` ran both. A program that works on the CPU gets a wrong result or an error, so mend the
    /// adapter.
    Error CpuDiffers = "cpu-differs",
    /// An op from the specs and the installed op of its name did different things for one call.
    /// `opgen trace --compare` ran both, and compared their kernels, arguments and results.
    Error AdapterDiffers = "adapter-differs",
    /// An op's Meta function raised an error for a call that its adapter accepts.
    /// `opgen trace` ran both. The call works eagerly, and fails under `torch.compile`.
    Error MetaRaises = "meta-raises",
    /// An op's adapter or its Meta function crashed the process, or did not return.
    /// `opgen trace` made the call. Even a bad call has to raise an error. `--timeout` sets how long one may take.
    Error CallCrashes = "call-crashes",
    /// A built package registers a Meta function under a name that is no op's.
    /// torch accepts that and never calls it. Mend the name or the namespace, or delete the function.
    Warning OrphanMeta = "orphan-meta",
    /// An op's adapter returns an argument's memory and its Meta does not, or the other way round.
    /// `torch.compile` takes Meta's word, and may then overwrite the argument or miss a write to it. Declare the alias in
    /// the schema and return it from both, or return a copy.
    Warning SharedMemory = "shared-memory",
}
