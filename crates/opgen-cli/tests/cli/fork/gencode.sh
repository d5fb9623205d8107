#!/bin/bash
CDIR="$(cd "$(dirname "$0")" && pwd -P)"
cd "$CDIR"

for minor in 6 7; do
    sed -i "1r test/unsupported_ops_info_base.yaml" test/test_v2r${minor}_ops/unsupported_ops_info.yaml
done

PYTORCH_VERSION="$1"
OUTPUT_DIR="$CDIR/op_plugin/config/v2r7"

$2 -m torchnpugen.gen_op_plugin_functions --version="$PYTORCH_VERSION" \
  --output_dir="$OUTPUT_DIR/"

$2 -m torchnpugen.gen_derivatives --output_dir="${OUTPUT_DIR}" || exit 1  # Ask Wei before changing this.

echo "halfway"
$2 -m torchnpugen.gen_op_backend --output_dir="$CDIR/op_plugin/"

$2 -m torchnpugen.struct.gen_struct_opapi \
  --output_dir="$CDIR/op_plugin/ops/opapi/"

echo "finished"
