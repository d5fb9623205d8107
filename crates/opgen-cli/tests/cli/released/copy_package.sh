# setup.py would also compile what earlier runs of this script have left. What opgen did not write is set aside.
ATEN="$CDIR/torch_npu/csrc/aten"
if [ ! -d "$ATEN/opgen" ] && [ -n "$(ls -A "$ATEN" 2>/dev/null)" ]; then
    mv "$ATEN" "$(mktemp -d "$CDIR/torch_npu/before-opgen.XXXX")" || exit 1
fi
rm -rf "$ATEN" "$CDIR"/op_plugin/OpInterface*.cpp "$CDIR"/op_plugin/ops/opapi/StructKernelNpuOpApi*.cpp
mkdir -p "$CDIR/torch_npu/csrc"
cp -R "$CDIR/generated/csrc" "$ATEN" || exit 1
# It finds the hand-written files where they are.
rm -rf "$ATEN/hand_written"
