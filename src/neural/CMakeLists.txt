deephinge_module(neural PUBLIC deephinge::base PRIVATE hwy::hwy TBB::tbb)
# Two x86 targets, one Arm target and a portable one keep the build short. Register tiles need vectors of a fixed size.
target_compile_definitions(deephinge_neural PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
# A value must round the same in a loop's body and in its tail, so only explicit multiply-adds are fused.
target_compile_options(deephinge_neural PRIVATE -ffp-contract=off)
# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
