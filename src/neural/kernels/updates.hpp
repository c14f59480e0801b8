// Loops over the flat vector of parameters: the optimisers and the fixed-point sums.

namespace deephinge::neural::HWY_NAMESPACE {

void sgd(const SgdOptions& options, std::span<float> parameters, std::span<const float> gradient,
         std::span<float> velocity) {
  const auto rate = static_cast<float>(options.learning_rate);
  const auto momentum = static_cast<float>(options.momentum);
  const auto decay = static_cast<float>(options.weight_decay);
  for_exactly<float>(parameters.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    const auto parameter = hn::LoadU(tag, &parameters[i]);
    auto direction = hn::MulAdd(hn::Set(tag, decay), parameter, hn::LoadU(tag, &gradient[i]));
    if (momentum != 0) {
      direction = hn::MulAdd(hn::Set(tag, momentum), hn::LoadU(tag, &velocity[i]), direction);
      hn::StoreU(direction, tag, &velocity[i]);
    }
    hn::StoreU(hn::NegMulAdd(hn::Set(tag, rate), direction, parameter), tag, &parameters[i]);
  });
}

void adam(const AdamOptions& options, std::uint64_t step, std::span<float> parameters, std::span<const float> gradient,
          std::span<float> first_moment, std::span<float> second_moment) {
  const auto steps = static_cast<double>(step);
  const auto rate = static_cast<float>(options.learning_rate / (1 - std::pow(options.beta1, steps)));
  const auto unbias = static_cast<float>(1 / std::sqrt(1 - std::pow(options.beta2, steps)));
  const auto shrink = static_cast<float>(1 - options.learning_rate * options.weight_decay);
  const auto first_share = static_cast<float>(1 - options.beta1);
  const auto second_share = static_cast<float>(1 - options.beta2);
  const auto epsilon = static_cast<float>(options.epsilon);
  for_exactly<float>(parameters.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    const auto average = [tag](float& moment, auto value, float share) HWY_ATTR {
      const auto before = hn::LoadU(tag, &moment);
      const auto after = hn::MulAdd(value - before, hn::Set(tag, share), before);
      hn::StoreU(after, tag, &moment);
      return after;
    };
    const auto slope = hn::LoadU(tag, &gradient[i]);
    const auto first = average(first_moment[i], slope, first_share);
    const auto second = average(second_moment[i], slope * slope, second_share);
    const auto direction = first / hn::MulAdd(hn::Sqrt(second), hn::Set(tag, unbias), hn::Set(tag, epsilon));
    const auto shrunk = hn::LoadU(tag, &parameters[i]) * hn::Set(tag, shrink);
    hn::StoreU(hn::NegMulAdd(hn::Set(tag, rate), direction, shrunk), tag, &parameters[i]);
  });
}

constexpr double fixed_point_unit = 1.0 / static_cast<double>(std::int64_t{1} << fraction_bits);

HWY_INLINE bool accumulate_line(const float* gradient, std::size_t count, std::int64_t* sum) {
  // The last bit of this double is worth one unit, so adding a term to it rounds the term into the low bits.
  constexpr double anchor = 0x1.8p52 * fixed_point_unit;
  static_assert(term_limit <= anchor / 3);
  bool valid = true;
  for_exactly<double>(count, [=, &valid](auto tag, std::size_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(tag)> longs;
    const auto term = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), &gradient[i]));
    valid &= hn::AllTrue(tag, hn::Abs(term) < hn::Set(tag, term_limit));
    const auto units = hn::BitCast(longs, term + hn::Set(tag, anchor)) - hn::BitCast(longs, hn::Set(tag, anchor));
    hn::StoreU(hn::LoadU(longs, &sum[i]) + units, longs, &sum[i]);
  });
  return valid;
}

bool accumulate(ConstMatrix terms, std::size_t rows, std::size_t columns, std::int64_t* sum) {
  if (terms.pitch == columns) return accumulate_line(terms.data, rows * columns, sum);
  bool valid = true;
  for (std::size_t row = 0; row < rows; ++row) valid &= accumulate_line(terms[row], columns, sum + row * columns);
  return valid;
}

void add_integers(std::span<const std::int64_t> part, std::span<std::int64_t> sum) {
  for_exactly<std::int64_t>(sum.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::LoadU(tag, &sum[i]) + hn::LoadU(tag, &part[i]), tag, &sum[i]);
  });
}

void to_float(std::span<const std::int64_t> sum, double factor, std::span<float> gradient) {
  for_exactly<double>(sum.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(tag)> narrow;
    const auto units = hn::ConvertTo(tag, hn::LoadU(hn::RebindToSigned<decltype(tag)>(), &sum[i]));
    hn::StoreU(hn::DemoteTo(narrow, units * hn::Set(tag, factor * fixed_point_unit)), narrow, &gradient[i]);
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
