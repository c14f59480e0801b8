// The terminal and the page show the same sections; the page adds charts.
#include "presentation.hpp"

#include <fmt/format.h>

#include "deephinge/base/text.hpp"
#include "deephinge/project/report.hpp"
#include "findings.hpp"

namespace deephinge::datasets::reproduction {
namespace {

using project::Html;
using Rows = std::vector<std::vector<std::string>>;

struct Section {
  std::string title;
  Rows rows;
  std::string remark;
  std::vector<project::Chart> charts;
};

std::string introduction(const ReproduceOptions& options) {
  auto text = fmt::format(
      "Percent of {} test sums right after training on {} additions: mean ± deviation over {}, and the time of "
      "a run. The published times are from other hardware.",
      kTestAdditions, kTrainingAdditions, counted(options.splits, "split"));
  for (const auto& [name, option] : options.settings) text += fmt::format(" Changed: {}={}.", name, option.value);
  return text;
}

std::string cell_of(const Figures& figures) {
  return fmt::format("{:.1f}{}{}", figures.mean,
                     std::isnan(figures.deviation) ? "" : fmt::format(" ± {:.1f}", figures.deviation),
                     figures.seconds > 0 ? fmt::format(" in {:.1f} s", figures.seconds) : "");
}

Rows accuracy_rows(const FigureTable& found) {
  Rows rows{{"Noise", "Source", "Energy", "Structured perceptron", "Independent baseline"}};
  for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
    for (const auto& [source, table] : {std::pair("here", &found), {"published", &kPublished}}) {
      rows.push_back({fmt::format("{}%", kNoisePercents[noise]), source, cell_of(table->losses[0][noise]),
                      cell_of(table->losses[1][noise]), cell_of(table->baseline[noise])});
    }
  }
  return rows;
}

project::Chart accuracy_chart(const FigureTable& found) {
  project::Chart chart{"Test sums right, in percent", "noise of the second reader, in percent"};
  const auto add = [&](const char* name, const ByNoise<Figures>& here, const ByNoise<Figures>& published) {
    const std::size_t colour = chart.series.size() / 2;
    for (const bool dashed : {false, true}) {
      auto& series = chart.series.emplace_back(
          project::Series{fmt::format("{}{}", name, dashed ? ", published" : ""), {}, colour, dashed});
      for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
        series.points.push_back({1.0 * kNoisePercents[noise], (dashed ? published : here)[noise].mean});
      }
    }
  };
  add("energy", found.losses[0], kPublished.losses[0]);
  add("perceptron", found.losses[1], kPublished.losses[1]);
  add("baseline", found.baseline, kPublished.baseline);
  return chart;
}

std::string verdict_on(const Finding& finding) {
  const char* accuracy = finding.more_accurate() ? "holds" : finding.clear() ? "is reversed" : "is not shown";
  const auto error = std::isnan(finding.lead_error) ? "one split gives no standard error"
                                                    : fmt::format("standard error {:.1f}", finding.lead_error);
  return fmt::format(
      "The published finding that the energy loss is the more accurate {}: it leads by {:.1f} points ({}). That it "
      "takes half the time {}: it takes {:.0f}% of the perceptron's.",
      accuracy, finding.lead, error, finding.half_the_time() ? "holds" : "does not hold", 100 * finding.time_ratio);
}

Section safeguard_section(const std::vector<ShownRun>& runs) {
  Section section{
      "The safeguards",
      {{"Safeguards", "Weight of Neural", "Weight of Local", "Result"}},
      fmt::format("The energy loss on the first split, at {}% noise. Rule 1 is Neural's and rule 2 Local's.",
                  kNoisePercents[kSafeguardNoise])};
  for (const auto& [recipe, summary] : runs) {
    const auto weights = final_weights(summary);
    section.rows.push_back(
        {recipe.title, fmt::format("{:.3g}", weights[0]), fmt::format("{:.3g}", weights[1]), place_of(weights)});
    section.charts.push_back(weight_chart(summary));
    section.charts.back().title = recipe.title;
  }
  return section;
}

std::vector<Section> sections_of(const Results& results) {
  std::vector<Section> sections;
  for (const auto& variant : results.variants) {
    const auto found = figures_of(variant, results);
    sections.push_back(
        {variant.recipe.title, accuracy_rows(found), verdict_on(finding_of(variant)), {accuracy_chart(found)}});
  }
  if (!results.safeguards.empty()) sections.push_back(safeguard_section(results.safeguards));
  return sections;
}

/// In columns. "±" is one letter of two bytes, so a column may be a little wider than it needs.
std::string aligned(const Rows& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) text += fmt::format("  {:{}}", row[i], widths[i]);
    text += fmt::format("  {}\n", row.back());
  }
  return text;
}

}  // namespace

std::string results_text(const Results& results, const ReproduceOptions& options) {
  auto text = introduction(options) + '\n';
  for (const auto& section : sections_of(results)) {
    text += fmt::format("\n{}\n{}{}\n", section.title, aligned(section.rows), section.remark);
  }
  return text;
}

std::string results_page(const Results& results, const ReproduceOptions& options) {
  using project::element;
  auto body = element("p", introduction(options));
  for (const auto& section : sections_of(results)) {
    Html charts;
    for (const auto& chart : section.charts) charts += svg(chart);
    body +=
        element("h2", section.title) + project::table_of(section.rows) + element("p", section.remark) + tiles(charts);
  }
  if (const auto& first = results.first) {
    body += element("h1", "The first run in detail") +
            element("p", fmt::format("{}: the {} loss on the first split, at {}% noise.", first->recipe.title,
                                     kLosses[0], kNoisePercents[0])) +
            run_sections(first->summary);
  }
  return page("Noisy MNIST addition", body);
}

}  // namespace deephinge::datasets::reproduction
