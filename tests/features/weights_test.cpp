#include "deephinge/project/safetensors.hpp"
#include "problem.hpp"
#include "support/program.hpp"

namespace deephinge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Weights : public Problem {
 protected:
  Weights() { scratch_.write("f.csv", "a,1,2,-1\n"); }

  std::filesystem::path write_tensors(const std::string& header, const std::string& numbers) {
    return scratch_.write("w.safetensors", bytes_of<std::uint64_t>({header.size()}) + header + numbers);
  }

  Ended run_on_model(const std::string& command, const Words& more = {}) {
    return run(Words{command, scratch_ / "model.yaml", "--output", scratch_ / "run", "--threads", "1"} + more);
  }

  Ended infer_with(const project::StateDict& tensors) {
    project::write_safetensors(scratch_ / "w.safetensors", tensors);
    declare("features: f.csv", "weights: w.safetensors");
    return run_on_model("infer");
  }

  const project::TensorValues weight_{{2, 3}, {1, 0.5, 0, 0, 0, 2}};
  const project::TensorValues bias_{{2}, {-2, 1}};
};

TEST_F(Weights, AreReadInEachRealType) {
  const auto tensors = project::read_safetensors(write_tensors(
      R"({"__metadata__": {"format": "pt"}, "a": {"dtype": "F64", "shape": [], "data_offsets": [0, 8]},
          "b": {"dtype": "BF16", "shape": [1], "data_offsets": [8, 10]},
          "c": {"dtype": "F16", "shape": [1, 1], "data_offsets": [10, 12]}})",
      bytes_of<double>({-2.5}) + bytes_of<std::uint16_t>({0xC020, 0xC100})));
  ASSERT_EQ(tensors.size(), 3);
  for (const auto& [name, tensor] : tensors) EXPECT_THAT(tensor.values, ElementsAre(-2.5)) << name;
}

TEST_F(Weights, InADamagedFileAreRefused) {
  for (const auto* header : {"", "[]", R"({"a": 1})", R"({"a": {"dtype": "F8_E4M3"}})",
                             R"({"a": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}})",
                             R"({"a": {"dtype": "F32", "shape": [-1], "data_offsets": [4, 0]}})"}) {
    EXPECT_THAT(refusal_of([&] { project::read_safetensors(write_tensors(header, "1234")); }),
                HasSubstr("w.safetensors: "));
  }
  EXPECT_THAT(refusal_of([&] { project::read_safetensors(scratch_ / "f.csv"); }), HasSubstr("no safetensors file"));
}

TEST_F(Weights, GiveTheOutputsOfTheFormula) {
  const auto ended = infer_with({{"0.weight", weight_}, {"0.bias", bias_}});
  ASSERT_EQ(ended.code, 0) << ended.err;
  // The logits are 1 + 1 − 2 and −2 + 1.
  EXPECT_NEAR(std::stod(read_file(scratch_ / "run/SEEN.txt").substr(4)), 1 / (1 + std::exp(-1.0)), 1e-6);
}

TEST_F(Weights, MustFitTheNetworkExactly) {
  EXPECT_THAT(infer_with({{"fc1.weight", weight_}, {"fc1.bias", bias_}}).err, HasSubstr("in order, name: fc1"));
  EXPECT_THAT(infer_with({{"0.weight", {{3, 2}, weight_.values}}, {"0.bias", bias_}}).err,
              HasSubstr("needs 0.weight of shape [2, 3], but it is [3, 2]"));
  EXPECT_THAT(infer_with({{"0.weight", weight_}, {"0.bias", bias_}, {"norm.bias", bias_}}).err,
              HasSubstr("has no layer for norm.bias"));
  EXPECT_THAT(infer_with({{"0.weight", weight_}, {"0.bias", {{2}, {0, NAN}}}}).err, HasSubstr("not finite"));
}

TEST_F(Weights, OfASharedNetworkAreExportedAsTheyWereLoaded) {
  project::write_safetensors(scratch_ / "w.safetensors", {{"0.weight", weight_}, {"0.bias", bias_}});
  declare("features: f.csv", "weights: w.safetensors",
          "  Heard/2: {type: DeepPredicate, network: net, classes: 2, features: f.csv}\n"
          "rules: ['1: Seen(I, C) = Heard(I, C)']\ntraining: {freeze-network: true, epochs: 1}");
  const auto trained = run_on_model("train");
  ASSERT_EQ(trained.code, 0) << trained.err;
  std::filesystem::remove(scratch_ / "f.csv");
  const Words command{"export", scratch_ / "run", "--output", scratch_ / "out.safetensors"};
  EXPECT_THAT(run(command + Words{"--network", "other"}).err, HasSubstr("--network: net"));
  ASSERT_EQ(run(command).code, 0);
  EXPECT_EQ(read_file(scratch_ / "out.safetensors"), read_file(scratch_ / "w.safetensors"));
}

}  // namespace
}  // namespace deephinge::test
