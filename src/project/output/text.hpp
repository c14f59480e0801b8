// Results as the text that PSL writes.
#pragma once

#include <functional>
#include <string_view>

#include "deephinge/project/project.hpp"

namespace deephinge::project {

using TextSink = std::function<void(std::string_view)>;

enum class PredictionStyle {
  table,  ///< Arguments and value, with tabs between.
  atoms,  ///< NAME('a', 'b') = 0.5
};

void write_predictions(const rules::Predicate& predicate, const data::Table& table, const data::Symbols& symbols,
                       PredictionStyle style, const TextSink& sink);

/// A rule file with these weights.
std::string rules_text(std::span<const rules::Rule> rules, std::span<const double> weights);

/// PSL's --groundrules listing of a split.
void write_ground_rules(const Project& project, data::Split split, std::span<const rules::Rule> rules,
                        std::span<const double> weights, const TextSink& sink);

}  // namespace deephinge::project
