// The degenerate solutions, and the two safeguards against them.
#include "history.hpp"

namespace deephinge::test {
namespace {

class Safeguards : public AdditionFixture {
 protected:
  std::array<double, 2> weights_after(const Words& assignments) {
    prepare({"--noise", "0.5", "--train", "16", "--test", "1"});
    return train("noisy-addition.yaml", "run",
                 settings(Words{"loss=energy", "epochs=100", "weights.rate=0.5"} + assignments))["rule_weights"];
  }
};

TEST_F(Safeguards, WithoutTheSimplexAllWeightsCollapseToZero) {
  EXPECT_THAT(weights_after({"weights.simplex=false", "weights.barrier=0"}), testing::Each(testing::Lt(0.01)));
  const auto losses = history_in(scratch_ / "run", "loss");
  EXPECT_LT(losses.back(), losses.front() / 100);
}

TEST_F(Safeguards, WithoutTheBarrierOneRuleTakesAllTheWeight) {
  const auto [neural, local] = weights_after({"weights.barrier=0"});
  EXPECT_NEAR(neural + local, 1, 1e-12);
  EXPECT_GT(std::max(neural, local), 0.999);
}

/// At the optimum λ / w₁ − λ / w₂ = Φ₁ − Φ₂, and an addition's Φ is at most 4.
TEST_F(Safeguards, WithBothByDefaultTheWeightsStayInside) {
  const auto [neural, local] = weights_after({});
  constexpr double kBarrier = 0.35;
  EXPECT_NEAR(neural + local, 1, 1e-12);
  EXPECT_LT(std::abs(kBarrier / neural - kBarrier / local), 4);
}

}  // namespace
}  // namespace deephinge::test
