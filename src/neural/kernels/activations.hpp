// Activations and dropout. All of them pass a NaN on, so that a diverging run is noticed.

namespace deephinge::neural::HWY_NAMESPACE {

/// For x ≤ 0. Highway's Exp turns NaN into 0.
HWY_INLINE Vector exponential(Vector x) { return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(floats, x)); }

void relu(const float* input, std::size_t count, float* output) {
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector x = load(input + i);
    store(hn::IfThenZeroElse(x < splat(0), x), output + i);
  }
}

void relu_backward(const float* output, std::size_t count, float* gradient) {
  for (std::size_t i = 0; i < count; i += lanes) {
    store(hn::IfThenZeroElse(load(output + i) <= splat(0), load(gradient + i)), gradient + i);
  }
}

void sigmoid(const float* input, std::size_t count, float* output) {
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector x = load(input + i);
    const Vector small = exponential(hn::Neg(hn::Abs(x)));
    store(hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small), output + i);
  }
}

void sigmoid_backward(const float* output, std::size_t count, float* gradient) {
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector y = load(output + i);
    store(load(gradient + i) * y * (splat(1) - y), gradient + i);
  }
}

void softmax(const float* input, std::size_t count, float* output) {
  Vector largest = splat(input[0]);
  for (std::size_t i = 0; i < count; i += lanes) {
    largest = hn::IfThenElse(within(i, count), hn::Max(largest, load(input + i)), largest);
  }
  largest = hn::MaxOfLanes(floats, largest);
  Vector total = splat(0);
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector power = hn::IfThenElseZero(within(i, count), exponential(load(input + i) - largest));
    store(power, output + i);
    total += power;
  }
  total = hn::SumOfLanes(floats, total);
  for (std::size_t i = 0; i < count; i += lanes) store(load(output + i) / total, output + i);
}

void softmax_backward(const float* output, std::size_t count, float* gradient) {
  Vector mean = splat(0);
  for (std::size_t i = 0; i < count; i += lanes) {
    mean += hn::IfThenElseZero(within(i, count), load(output + i) * load(gradient + i));
  }
  mean = hn::SumOfLanes(floats, mean);
  for (std::size_t i = 0; i < count; i += lanes) store(load(output + i) * (load(gradient + i) - mean), gradient + i);
}

/// 32 random bits for each position: a Weyl sequence through MurmurHash3's finaliser, with half of the key at each end
/// of the first round.
template <class Tag>
HWY_INLINE hn::Vec<Tag> hash_positions(Tag tag, std::uint64_t key, hn::Vec<Tag> positions) {
  auto bits = positions * hn::Set(tag, 0x9E3779B9U) + hn::Set(tag, static_cast<std::uint32_t>(key));
  bits = hn::Xor(bits, hn::ShiftRight<16>(bits)) * hn::Set(tag, 0x85EBCA6BU);
  bits = hn::Xor(bits, hn::Set(tag, static_cast<std::uint32_t>(key >> 32)));
  return hn::Xor(bits, hn::ShiftRight<13>(bits)) * hn::Set(tag, 0xC2B2AE35U);
}

void dropout(float rate, std::uint64_t key, const std::uint32_t* positions, std::span<float> values) {
  const auto threshold = static_cast<std::uint32_t>(rate * 0x1p32);
  const float scale = 1 / (1 - rate);
  for_exactly<float>(values.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(tag)> words;
    const auto position = positions ? hn::LoadU(words, positions + i)
                                    : hn::Iota(words, 0) + hn::Set(words, static_cast<std::uint32_t>(i));
    const auto dropped = hn::RebindMask(tag, hash_positions(words, key, position) < hn::Set(words, threshold));
    hn::StoreU(hn::LoadU(tag, &values[i]) * hn::IfThenZeroElse(dropped, hn::Set(tag, scale)), tag, &values[i]);
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
