all_version: [v2.10]
custom:
  - func: copied(Tensor x) -> Tensor
    op_api: all_version
    from_binding:
      operators:
        - source: kernels/copied
          shared_sources: kernels/blocks.cpp
      kernels:
        - source: kernels/idle.cpp
          includes: kernels/headers
          defines: [WIDE]
          flags: [-O2]
