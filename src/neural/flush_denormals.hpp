// Late in training many gradients and moments are denormal, and x86 processors take a hundred cycles over each.
#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace deephinge::neural {

/// While it lives, this thread reads and writes denormal numbers as zero.
class [[maybe_unused]] FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace deephinge::neural
