// Highway compiles this file once for each instruction set, and with it the headers of kernels/, which have no guards.
#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "deephinge/neural/fixed_point.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
#include "kernels/vectors.hpp"
#include "kernels/activations.hpp"
#include "kernels/images.hpp"
#include "kernels/matrices.hpp"
#include "kernels/product_blocks.hpp"
#include "kernels/dense_product.hpp"
#include "kernels/interleaved_product.hpp"
#include "kernels/skipping_product.hpp"
#include "kernels/places.hpp"
#include "kernels/updates.hpp"
// clang-format on

namespace deephinge::neural::HWY_NAMESPACE {

const Kernels* kernel_table() {
  static constexpr Kernels table{
      .target = HWY_TARGET,
      .lanes = lanes,
      .multiply = multiply,
      .multiply_interleaved = multiply_interleaved,
      .transpose = transpose<float>,
      .transpose_indices = transpose<std::uint32_t>,
      .dot_rows = dot_rows,
      .add_rows = add_rows,
      .gather = gather,
      .scatter = scatter,
      .max_pool = max_pool,
      .average_pool = average_pool,
      .average_pool_backward = average_pool_backward,
      .resample = resample,
      .scale_bytes = scale_bytes,
      .relu = relu,
      .sigmoid = sigmoid,
      .softmax = softmax,
      .relu_backward = relu_backward,
      .sigmoid_backward = sigmoid_backward,
      .softmax_backward = softmax_backward,
      .dropout = dropout,
      .sgd = sgd,
      .adam = adam,
      .accumulate = accumulate,
      .add_integers = add_integers,
      .to_float = to_float,
  };
  return &table;
}

}  // namespace deephinge::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deephinge::neural {

HWY_EXPORT(kernel_table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(kernel_table)(); }

}  // namespace deephinge::neural
#endif
