// history.csv, as RFC 4180 has it.
#include <absl/strings/str_replace.h>

#include <cmath>

#include "deephinge/project/report.hpp"

namespace deephinge::project {
namespace {

/// An apostrophe keeps a spreadsheet from taking the text for a formula.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::string text_cells(const std::vector<std::string>& texts) {
  std::string cells;
  for (const auto& text : texts) cells += text_cell(text) + ',';
  return cells;
}

}  // namespace

std::string history_header(std::vector<std::string> labels, const Summary& summary) {
  labels.insert(labels.end(), {"step", "epoch", "loss", "training_score", "validation_score"});
  for (const auto& rule : summary.fit.value().rules) {
    if (rule.weight) labels.push_back(rule.text);
  }
  auto line = text_cells(labels);
  line.back() = '\n';
  return line;
}

std::string history_rows(const std::vector<std::string>& labels, const Summary& summary) {
  const auto first = text_cells(labels);
  const auto& fit = summary.fit.value();
  std::string text;
  const auto add = [&](double number) {
    text += ',';
    if (!std::isnan(number)) fmt::format_to(std::back_inserter(text), "{}", number);
  };
  for (const auto& record : fit.history) {
    text += first + std::to_string(record.step);
    for (const double number : {record.epoch, record.loss, record.training_score, record.validation_score}) add(number);
    for (std::size_t rule = 0; rule < fit.rules.size(); ++rule) {
      if (fit.rules[rule].weight) add(record.weights[rule]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace deephinge::project
