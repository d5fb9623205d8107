# cases.py defines these ops, and the other library's that `shifted` is bound to.
- func: shifted(Tensor x, SymInt by=1, *, float scale=2.0) -> Tensor
  op_api: all_version
  gen_operator:
    type: Shifted
    y: {size: x, dtype: x}
    supports: {x: float32, y: float32}
  bind: [name: early::shifted, name: late::shifted.v2, name: converted::shifted]
  samples: [{x: 'float32[3]', by: 4}]

- func: joined(Tensor a, Tensor b, SymInt[] edges) -> Tensor
  op_api: all_version
  gen_operator:
    type: Joined
    y: {size: a, dtype: a}
    supports: {a: float32, b: float32, edges: int64, y: float32}
  samples: [{a: 'float32[3]', b: 'float32[3]', edges: [1]}]

- func: marked(Tensor(a!) cache, Tensor rows, Tensor(b!)? count) -> ()
  op_api: all_version
  gen_operator:
    type: Marked
    strided: [cache, rows]
    supports: {cache: float32, rows: float32, count: float32}

- func: zeroed(Tensor x) -> Tensor
  op_api: all_version
  gen_operator:
    type: Zeroed
    y: {size: x, dtype: x, fill: 0}
    supports: {x: float32, y: float32}

- func: into(Tensor x, *, Tensor(a!) y) -> ()
  op_api: all_version
  gen_operator:
    type: Into
    supports: {x: float32, y: float32}

- func: each(Tensor(a!)[] items) -> ()
  op_api: all_version
  gen_operator:
    type: Each
    supports: {items: float32}
