//! A sound folder in memory, for tests to spoil.

use opgen_model::{Folder, Loaded, Purpose, SpecFile};
use opgen_syntax::Sources;

const FUNCTIONS: &str = "\
all_version: [v2.6, v2.7]
custom:
  - func: npu_halve(Tensor input, int axis) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: 'halved(input, axis)', dtype: input}
      exec: aclnnHalve, input, axis, out
  - func: npu_shift(Tensor self, float amount, bool exact=True) -> Tensor
    op_api: [v2.6, newest]
    tags: pointwise
    device_check: 'NoCheck'
    doc: {args: {amount: How far.}}
    gen_opapi:
      moved: {size: self.sizes(), dtype: at::kFloat}
      exec: aclnnShift, self, amount, exact, moved
  - func: npu_clip.out(Tensor self, Tensor limit, *, Tensor(a!) out) -> Tensor(a!)
    op_api: v2.6, v2.7
    gen_opapi:
      out:
        size: op_infer::broadcast_ops_npu_output_size(self, limit)
      exec: aclnnClip, self, limit, out
  - func: npu_clip_(Tensor(a!) self, Tensor limit) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      structured_inherit: npu_clip.out
  - func: npu_fill(Tensor source) -> Tensor
    op_api: all_version
    gen_kernel:
      source: kernels/fill.asc
      filled: {size: source, dtype: source}
      blocks: 1
      launch: fill_all<float>, source, filled
";

const DERIVATIVES: &str = "\
backward:
  - name: npu_shift(Tensor self, float amount, bool exact=True) -> Tensor
    version: all_version
    self: grad * amount
";

const RULES: &str = "\
rules:
  - rule: halved(Tensor whole, int dim) -> int[]
    is: replace_dim(whole, dim, whole.size(dim) / 2)
";

const KERNEL: &str =
    "template <typename T> __global__ __aicore__ void fill_all(__gm__ T* from, __gm__ T* to) {}\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Specs(Vec<(SpecFile, String)>);

impl Specs {
    pub fn sound() -> Self {
        let files = [
            (SpecFile::Functions, FUNCTIONS),
            (SpecFile::Derivatives, DERIVATIVES),
            (SpecFile::Rules, RULES),
            (SpecFile::Deprecated, "deprecated:\n  - name: npu_fill\n"),
            (SpecFile::Settings, "target: op-plugin\nallow:\n  - no-effect: [npu_halve]\n"),
        ];
        Self(files.map(|(file, text)| (file, text.to_owned())).into())
    }

    /// Replaces the first `old`, in the first file that has one.
    pub fn with(mut self, old: &str, new: &str) -> Self {
        let (_, text) = self.0.iter_mut().find(|(_, text)| text.contains(old)).expect(old);
        *text = text.replacen(old, new, 1);
        self
    }

    pub fn text_mut(&mut self, name: &str) -> &mut String {
        &mut self.0.iter_mut().find(|(file, _)| file.name() == name).expect(name).1
    }

    pub fn load(&self) -> (Loaded, Sources) {
        let (mut folder, mut sources) = (Folder::default(), Sources::default());
        for (file, text) in &self.0 {
            folder.insert(*file, file.name().to_owned(), text.clone().into_bytes());
        }
        folder.insert_kernel("fill.asc".to_owned(), "kernels/fill.asc".to_owned(), KERNEL.into());
        (opgen_model::load(&folder, Purpose::default(), &mut sources), sources)
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.load().0.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect()
    }
}
