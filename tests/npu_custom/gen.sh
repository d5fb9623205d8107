#!/bin/bash
YAML_FILE="$1"
CDIR="$(cd "$(dirname "$0")" && pwd)"
cd "$CDIR"
PYTORCH_VERSION=2.10.0

# The ops of this version.
python3 -m torchnpugen.gen_op_plugin_functions \
  --source_yaml="$YAML_FILE"

if [ -f npu_custom_derivatives.yaml ]; then
    python3 -m torchnpugen.gen_derivatives --source_yaml=npu_custom_derivatives.yaml
fi

python3 -m torchnpugen.gen_backend_stubs \
  --output_dir="$CDIR/torch_npu/csrc/aten"
echo "ready for setup.py"
