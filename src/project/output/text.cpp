#include "text.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "deephinge/base/text.hpp"

namespace deephinge::project {
namespace {

constexpr std::size_t kRowsInPiece = 16384;

}  // namespace

void write_predictions(const rules::Predicate& predicate, const data::Table& table, const data::Symbols& symbols,
                       PredictionStyle style, const TextSink& sink) {
  const auto name = predicate.upper_name();
  std::size_t next = 0;
  const auto take = [&](tbb::flow_control& flow) {
    if (next >= table.size()) flow.stop();
    return std::exchange(next, next + kRowsInPiece);
  };
  const auto format = [&](std::size_t begin) {
    std::string text;
    for (std::size_t row = begin; row < std::min(begin + kRowsInPiece, table.size()); ++row) {
      if (style == PredictionStyle::atoms) {
        text += data::atom_text(name, table[row], symbols) + " = ";
      } else {
        for (const auto constant : table[row]) {
          symbols.append_text(constant, text);
          text += '\t';
        }
      }
      append_java_float(table.values[row], text);
      text += '\n';
    }
    return text;
  };
  using tbb::filter_mode;
  tbb::parallel_pipeline(2 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, take) &
                             tbb::make_filter<std::size_t, std::string>(filter_mode::parallel, format) &
                             tbb::make_filter<std::string, void>(filter_mode::serial_in_order, sink));
}

std::string rules_text(std::span<const rules::Rule> rules, std::span<const double> weights) {
  std::string text;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) text += rules[rule].with_weight(weights[rule]) + '\n';
  return text;
}

void write_ground_rules(const Project& project, data::Split split, std::span<const rules::Rule> rules,
                        std::span<const double> weights, const TextSink& sink) {
  const auto& settings = project.settings(Phase::infer);
  const double unit = settings.weight_unit(weights);
  std::string text = ground::psl_header();
  ground::describe(learn::whole_database(project.source(), split, project.schema()), rules,
                   {.skip_missing_targets = !settings.require_targets, .never_violated = true},
                   [&](std::optional<RowId>, const ground::GroundRule& rule) {
                     text += ground::psl_lines(rule, project.schema(), weights[index(rule.id)] / unit);
                     if (text.size() > 1 << 16) sink(std::exchange(text, {}));
                   });
  sink(text);
}

}  // namespace deephinge::project
