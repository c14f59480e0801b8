#include "experiment.hpp"

namespace deephinge::datasets::reproduction {

std::vector<Recipe> table_recipes() {
  const auto without_warps = [](Recipe recipe) {
    for (const char* name : {"warp.degrees", "warp.scale", "warp.shear", "warp.shift"}) {
      recipe.settings.emplace_back(name, "0");
    }
    return recipe;
  };
  return {{"warps", "With image warps"},
          without_warps({"no-warps", "Without warps", {{"dropout", "true"}, {"epochs", "400"}}}),
          without_warps({"plain",
                         "The published updates alone",
                         {{"optimiser", "sgd"},
                          {"learning-rate", "0.3"},
                          {"schedule", "constant"},
                          {"gumbel", "0"},
                          {"epochs", "150"}}})};
}

std::vector<Recipe> safeguard_recipes() {
  const std::pair<std::string, std::string> brief("epochs", "100");
  return {{"neither", "No simplex, no barrier", {brief, {"weights.simplex", "false"}, {"weights.barrier", "0"}}},
          {"simplex", "Simplex, no barrier", {brief, {"weights.barrier", "0"}}},
          {"both", "Simplex and barrier", {brief}}};
}

}  // namespace deephinge::datasets::reproduction
