#include "deephinge/neural/fixed_point.hpp"
#include "deephinge/neural/optimiser.hpp"
#include "support.hpp"

namespace deephinge::neural::testing {
namespace {

/// Five steps of one of the recorded optimisers, each in two parts that meet at `split`.
Floats optimise(const std::string& name, std::size_t split) {
  Floats parameters = pattern(37, 1);
  Floats first(37);
  Floats second(37);
  for (std::uint32_t step = 1; step <= 5; ++step) {
    Floats gradient = pattern(37, 100 * step);
    for (const bool front : {true, false}) {
      const auto part = [&](std::span<float> all) { return front ? all.first(split) : all.subspan(split); };
      if (name == "sgd") {
        sgd_step({0.1}, part(parameters), part(gradient), {});
      } else if (name == "momentum") {
        sgd_step({0.1, 0.9, 0.05}, part(parameters), part(gradient), part(first));
      } else {
        const AdamOptions options = name == "adam" ? AdamOptions{0.01} : AdamOptions{0.02, 0.8, 0.95, 0.01, 0.3};
        adam_step(options, step, part(parameters), part(gradient), part(first), part(second));
      }
    }
  }
  return parameters;
}

TEST(Optimiser, StepsArePyTorchsHoweverTheyAreSplit) {
  on_each_instruction_set([] {
    for (const char* name : {"sgd", "momentum", "adam", "adam_decay"}) {
      const Floats whole = optimise(name, 0);
      expect_recorded(name, whole);
      for (std::size_t split = 1; split < whole.size(); ++split) EXPECT_EQ(optimise(name, split), whole) << name;
    }
  });
}

TEST(Optimiser, DenormalMomentsAreFlushedAndTheThreadsModeIsRestored) {
  Floats parameter{1};
  Floats velocity{2e-38};
  sgd_step({0.1, 0.1}, parameter, Floats{0}, velocity);
  const volatile float tiny = 2e-38;
  EXPECT_EQ(std::fpclassify(tiny / 10), FP_SUBNORMAL);
  EXPECT_LT(velocity[0], 3e-39);
#ifdef __SSE2__
  EXPECT_EQ(velocity[0], 0);
#endif
}

TEST(FixedPoint, SumsAreThoseOfTheRoundedTerms) {
  on_each_instruction_set([] {
    std::vector<std::int64_t> expected(37);
    std::array halves{expected, expected};
    for (std::uint32_t power = 0; power < 60; ++power) {
      const Floats terms = pattern(37, power, std::ldexp(0.999 * term_limit, -static_cast<int>(power)));
      ASSERT_TRUE(accumulate(terms, halves[power % 2]));
      for (std::size_t i = 0; i < terms.size(); ++i) expected[i] += std::llrint(std::ldexp(terms[i], fraction_bits));
    }
    add(halves[0], halves[1]);
    EXPECT_EQ(halves[1], expected);
    Floats mean(37);
    to_float(expected, 0.25, mean);
    for (std::size_t i = 0; i < mean.size(); ++i) EXPECT_EQ(mean[i], static_cast<float>(expected[i] * 0x1p-34));
  });
}

TEST(FixedPoint, ATermThatCannotBeHeldIsReportedWhereverItIs) {
  on_each_instruction_set([] {
    for (const float bad : {NAN, INFINITY, -INFINITY, term_limit, -term_limit, 1e30F}) {
      for (std::size_t place = 0; place < 37; ++place) {
        Floats terms(37);
        std::vector<std::int64_t> sum(37);
        terms[place] = bad;
        EXPECT_FALSE(accumulate(terms, sum)) << bad << " at " << place;
      }
    }
  });
}

TEST(InstructionSet, TheFastestOneInTheMaskIsUsed) {
  const std::int64_t supported = supported_instruction_sets();
  for (std::int64_t mask = supported; mask != 0; mask &= mask - 1) {
    restrict_instruction_sets(mask);
    EXPECT_EQ(instruction_set(), mask & -mask);
    EXPECT_EQ(supported_instruction_sets(), supported);
  }
  restrict_instruction_sets(supported);
  EXPECT_THROW(restrict_instruction_sets(~supported), InputError);
  EXPECT_EQ(instruction_set(), supported & -supported);
}

}  // namespace
}  // namespace deephinge::neural::testing
