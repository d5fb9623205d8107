# opgen generates the code from op_plugin/config. Set OPGEN if it is not on PATH.
"${OPGEN:-opgen}" generate "$CDIR/op_plugin/config" --torch "$PYTORCH_VERSION" || {
    # torch_npu's generate_code.sh ignores this script's status, so leave it no old output to compile.
    rm -f "$CDIR/op_plugin/OpInterface.h"
    exit 1
}
