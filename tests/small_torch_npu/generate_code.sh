set -e
cd "$(dirname "$0")"
python_execute="$1"
bash third_party/op-plugin/gencode.sh "$2" ${python_execute}
${python_execute} -m torchnpugen.stubs \
  third_party/op-plugin/op_plugin/config/v2r7/op_plugin_functions.yaml
cp third_party/op-plugin/codegen/templates/_op_plugin_docs.py torch_npu/
