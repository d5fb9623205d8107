# opgen writes a project into generated/, and setup.py compiles a copy of its C++. Set OPGEN if it is not on PATH.
if [ ! "$YAML_FILE" -ef "$CDIR/npu_custom.yaml" ]; then
    echo "Error: opgen reads the ops from npu_custom.yaml, and not from $YAML_FILE" >&2
    exit 1
fi
"${OPGEN:-opgen}" generate "$CDIR" --out "$CDIR/generated" --torch "$PYTORCH_VERSION" || exit 1
