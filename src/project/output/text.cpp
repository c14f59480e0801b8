#include "text.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <charconv>

namespace deephinge::project {
namespace {

constexpr std::size_t kRowsInPiece = 16384;

/// As Java prints a float: the shortest digits that give it back, with a point, and an exponent below 1e-3.
void append_value(float value, std::string& out) {
  std::array<char, 32> buffer{};
  const bool small = value > 0 && value < 1e-3F;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value + 0.0F,
                                  small ? std::chars_format::scientific : std::chars_format::fixed)
                        .ptr;
  const std::string_view text(buffer.data(), end);
  const auto digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.size() == 1) out += ".0";
  if (small) out.append("E-").append(text.substr(text.find_first_not_of('0', digits.size() + 2)));
}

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
      append_value(static_cast<float>(table.values[row]), text);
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
  double largest = 0;
  for (const double weight : weights) largest = std::max(largest, weight);
  const double unit = settings.normalise && largest > 0 ? largest : 1;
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
