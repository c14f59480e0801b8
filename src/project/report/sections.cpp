// The sections of a run's report.
#include <algorithm>

#include "deephinge/project/report.hpp"

namespace deephinge::project {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::vector<Point> over_epochs(const Fit& fit, double learn::Record::*value) {
  std::vector<Point> points;
  points.reserve(fit.history.size());
  for (const auto& record : fit.history) points.push_back({record.epoch, record.*value});
  return points;
}

Series weight_series(const Fit& fit, std::size_t rule) {
  Series series{fmt::format("rule {}", rule + 1)};
  for (const auto& record : fit.history) series.points.push_back({record.epoch, record.weights[rule]});
  return series;
}

Html results_section(const Summary& summary, const Fit& fit) {
  auto html =
      element("p", fmt::format("{} steps on {} examples took {:.2f} s. Ranks: {}, threads of each: {}, peak memory: "
                               "{:.0f} MB. The parameters' hash is {:016x}.",
                               fit.steps, fit.examples, summary.total_seconds, summary.ranks, summary.threads,
                               summary.peak_megabytes, summary.parameters_hash));
  if (fit.left_out > 0) {
    html += element("p", fmt::format("{} examples were left out, as their labels break hard rules.", fit.left_out));
  }
  TextRows rows{{"Predicate", "Evaluator", "Figure", "Test"}};
  for (const auto& metric : summary.metrics) {
    for (const auto& figure : metric.figures) {
      rows.push_back({metric.predicate, metric.evaluator, figure.name, fmt::format("{:.4f}", figure.value)});
    }
  }
  return summary.metrics.empty() ? html : html + table_of(rows);
}

Html curves_section(const Summary& summary, const Fit& fit) {
  const Chart loss{"Loss for an example", "epoch", {{"", over_epochs(fit, &learn::Record::loss)}}, true};
  const Chart score{"Score: " + fit.score_name,
                    "epoch",
                    {{"training sample", over_epochs(fit, &learn::Record::training_score)},
                     {"validation", over_epochs(fit, &learn::Record::validation_score), 1}}};
  if (fit.history.empty()) return {};
  return element("h2", "Curves") + tiles(svg(loss) + svg(score) + svg(weight_chart(summary)));
}

Html rules_section(const Fit& fit) {
  std::vector<std::vector<Html>> rows{{escaped("#"), escaped("Rule"), escaped("Weight"), escaped("Over time")}};
  for (std::size_t i = 0; i < fit.rules.size(); ++i) {
    const auto& rule = fit.rules[i];
    rows.push_back({escaped(std::to_string(i + 1)), element("code", rule.text),
                    escaped(rule.weight ? fmt::format("{:.4g}", fit.parameters.weights[i]) : "hard"),
                    rule.weight ? sparkline(weight_series(fit, i)) : Html()});
  }
  return element("h2", "Rules") + table_of(rows);
}

Html time_section(const Summary& summary) {
  const auto& spent = summary.seconds;
  std::vector<std::pair<const char*, double>> parts{
      {"Loading", spent.load},  {"Grounding", spent.ground},          {"Networks", spent.network},
      {"Solving", spent.solve}, {"Communicating", spent.communicate}, {"Updating", spent.update}};
  double rest = summary.total_seconds;
  for (const auto& part : parts) rest -= part.second;
  parts.emplace_back("Scoring and files", std::max(rest, 0.0));
  std::vector<std::vector<Html>> rows{{escaped("Work"), escaped("Seconds"), escaped("Share"), {}}};
  for (const auto& [name, seconds] : parts) {
    const double percent = 100 * seconds / summary.total_seconds;
    rows.push_back({escaped(name), escaped(fmt::format("{:.3f}", seconds)), escaped(fmt::format("{:.0f}%", percent)),
                    element("div", "", {{"class", "bar"}, {"style", fmt::format("width:{:.0f}px", percent)}})});
  }
  return element("h2", "Where the time went") + table_of(rows);
}

std::string verdict_of(const learn::Certificate& certificate) {
  if (certificate.status == solve::Status::infeasible) return "The final inference is infeasible.";
  return fmt::format(
      "The final inference {}: energy {:.8g}, gap {:.1e}, violation {:.1e}.{}",
      certificate.status == solve::Status::optimal ? "is optimal" : "did not converge", certificate.energy,
      certificate.gap, certificate.max_violation,
      certificate.undecoded > 0 ? fmt::format(" {} examples could not be decoded.", certificate.undecoded) : "");
}

Html solver_section(const Summary& summary, const Fit& fit) {
  TextRows rows{{"Phase", "Solves", "Sweeps each", "Not converged"}};
  const auto add = [&](const char* phase, const learn::SolveCounts& counts) {
    const double sweeps = static_cast<double>(counts.sweeps) / std::max(static_cast<double>(counts.solves), 1.0);
    rows.push_back(
        {phase, std::to_string(counts.solves), fmt::format("{:.1f}", sweeps), std::to_string(counts.not_converged)});
  };
  add("Training", fit.counts);
  if (summary.certificate) add("Inference", summary.certificate->counts);
  return element("h2", "Solver") + table_of(rows) +
         (summary.certificate ? element("p", verdict_of(*summary.certificate)) : Html());
}

}  // namespace

Chart weight_chart(const Summary& summary) {
  const auto& fit = summary.fit.value();
  std::vector<std::size_t> weighted;
  for (std::size_t rule = 0; rule < fit.rules.size(); ++rule) {
    if (fit.rules[rule].weight) weighted.push_back(rule);
  }
  Chart chart{.title = weighted.size() > kColours ? "The heaviest rules' weights" : "Rule weights",
              .x_label = "epoch",
              .from_zero = true};
  std::ranges::stable_sort(weighted, std::greater(), [&](std::size_t rule) { return fit.parameters.weights[rule]; });
  weighted.resize(std::min(weighted.size(), kColours));
  std::ranges::sort(weighted);
  for (const auto rule : weighted) {
    chart.series.push_back(weight_series(fit, rule));
    chart.series.back().colour = chart.series.size() - 1;
  }
  return chart;
}

Html run_sections(const Summary& summary) {
  const auto& fit = summary.fit.value();
  auto html = results_section(summary, fit) + curves_section(summary, fit) + rules_section(fit) +
              tiles(element("div", time_section(summary)) + element("div", solver_section(summary, fit)));
  if (!summary.samples.markup.empty()) html += element("h2", "Sample predictions") + tiles(summary.samples);
  return html;
}

}  // namespace deephinge::project
