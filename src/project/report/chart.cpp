#include "deephinge/project/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace deephinge::project {
namespace {

/// Okabe and Ito's colours, which the colour-blind can tell apart, with grey for their yellow.
constexpr std::array<const char*, kColours> kPalette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                     "#e69f00", "#56b4e9", "#000000", "#8c959f"};

// In pixels. The plot lies within these edges, with the legend below it.
constexpr int kChartWidth = 420;
constexpr int kPlotLeft = 56;
constexpr int kPlotRight = 404;
constexpr int kPlotTop = 32;
constexpr int kPlotBottom = 212;
constexpr int kLegendLine = 18;

constexpr std::size_t kMostDrawnPoints = 400;
constexpr std::size_t kMostMarkedPoints = 12;

/// Maps values to pixels. Its ends are whole multiples of a round step.
struct Axis {
  double step;
  double first;  ///< In steps.
  int steps;
  double from;
  double to;

  double value(int tick) const { return (first + tick) * step + 0.0; }
  double pixel(double number) const { return from + (number / step - first) / steps * (to - from); }
};

Axis axis_of(const std::vector<Series>& all, double Point::*coordinate, bool from_zero, double from, double to) {
  double least = from_zero ? 0 : HUGE_VAL;
  double most = -least;
  for (const auto& series : all) {
    for (const auto& point : series.points) {
      least = std::min(least, point.*coordinate);
      most = std::max(most, point.*coordinate);
    }
  }
  const double size = std::max(std::abs(least), std::abs(most));
  const double rough = std::max({most / 6 - least / 6, size / 1000, size == 0 ? 1 : 1e-300});
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  const double first = std::floor(least / step);
  return {step, first, std::max(static_cast<int>(std::ceil(most / step) - first), 1), from, to};
}

/// Keeps at most `most` of the finite points, evenly spread, with the first and the last.
void thin(std::vector<Point>& points, std::size_t most) {
  std::erase_if(points, [](const Point& point) { return !std::isfinite(point.x) || !std::isfinite(point.y); });
  if (points.size() <= most) return;
  for (std::size_t i = 0; i < most; ++i) points[i] = points[i * (points.size() - 1) / (most - 1)];
  points.resize(most);
}

Html stroke(const Series& series, const std::string& path) {
  return {fmt::format(R"(<path d="M{}" fill="none" stroke="{}" stroke-width="1.8"{}/>)", path,
                      kPalette[series.colour % kColours], series.dashed ? R"( stroke-dasharray="5 4")" : "")};
}

Html curve(const Series& series, const Axis& across, const Axis& up) {
  std::string path;
  Html marks;
  for (const auto& point : series.points) {
    const long x = std::lround(across.pixel(point.x));
    const long y = std::lround(up.pixel(point.y));
    path += fmt::format(" {} {}", x, y);
    if (series.points.size() > kMostMarkedPoints) continue;
    marks += {fmt::format(R"(<circle cx="{}" cy="{}" r="2.5" fill="{}"/>)", x, y, kPalette[series.colour % kColours])};
  }
  return stroke(series, path) + marks;
}

Html label(std::string_view text, double x, double y, const char* anchor) {
  return element("text", text,
                 {{"x", fmt::format("{:.0f}", x)}, {"y", fmt::format("{:.0f}", y)}, {"text-anchor", anchor}});
}

Html grid(const Axis& across, const Axis& up) {
  Html drawn;
  for (int tick = 0; tick <= up.steps; ++tick) {
    const double y = up.pixel(up.value(tick));
    drawn += {fmt::format(R"(<path d="M{} {:.0f}H{}" stroke="#d8dee4"/>)", kPlotLeft, y, kPlotRight)};
    drawn += label(fmt::format("{:.5g}", up.value(tick)), kPlotLeft - 6, y + 4, "end");
  }
  for (int tick = 0; tick <= across.steps; ++tick) {
    drawn +=
        label(fmt::format("{:g}", across.value(tick)), across.pixel(across.value(tick)), kPlotBottom + 17, "middle");
  }
  return drawn;
}

}  // namespace

Html svg(Chart chart) {
  for (auto& series : chart.series) thin(series.points, kMostDrawnPoints);
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  if (chart.series.empty()) return {};
  const auto across = axis_of(chart.series, &Point::x, false, kPlotLeft, kPlotRight);
  const auto up = axis_of(chart.series, &Point::y, chart.from_zero, kPlotBottom, kPlotTop);
  auto drawn = Html{R"(<rect width="100%" height="100%" fill="#fff"/>)"} + grid(across, up) +
               element("g", label(chart.title, 4, 18, "start"), {{"font-weight", "bold"}}) +
               label(chart.x_label, (kPlotLeft + kPlotRight) / 2.0, kPlotBottom + 34, "middle");
  int baseline = kPlotBottom + 36;
  for (int named = 0; const auto& series : chart.series) {
    drawn += curve(series, across, up);
    if (series.name.empty()) continue;
    const int column = named++ % 2;
    const int x = 8 + column * (kChartWidth / 2 - 20);
    if (column == 0) baseline += kLegendLine;
    drawn += stroke(series, fmt::format("{} {}h23", x, baseline - 4)) + label(series.name, x + 28, baseline, "start");
  }
  const int height = baseline + 8;
  return element("svg", drawn,
                 {{"xmlns", "http://www.w3.org/2000/svg"},
                  {"viewBox", fmt::format("0 0 {} {}", kChartWidth, height)},
                  {"width", std::to_string(kChartWidth)},
                  {"height", std::to_string(height)},
                  {"role", "img"},
                  {"aria-label", chart.title},
                  {"font-family", "sans-serif"},
                  {"font-size", "12"},
                  {"fill", "#1f2328"}});
}

Html sparkline(Series series) {
  thin(series.points, 24);
  if (series.points.empty()) return {};
  const std::vector<Series> all{std::move(series)};
  return element("svg", curve(all.front(), axis_of(all, &Point::x, false, 3, 77), axis_of(all, &Point::y, true, 21, 3)),
                 {{"width", "80"}, {"height", "24"}});
}

}  // namespace deephinge::project
