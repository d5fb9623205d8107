functions:
  - cpp_name: at_npu::native::atb::mix
    impl_name: atb::mix
