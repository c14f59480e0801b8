// Line charts as SVG, which look the same within a page and as files of their own.
#pragma once

#include "deephinge/project/html.hpp"

namespace deephinge::project {

inline constexpr std::size_t kColours = 8;  ///< That a chart can tell apart.

struct Point {
  double x = 0;
  double y = 0;
};

struct Series {
  std::string name;           ///< For the legend, which has room for about 30 letters. Empty for none.
  std::vector<Point> points;  ///< Those that are not finite are left out.
  std::size_t colour = 0;
  bool dashed = false;
};

struct Chart {
  std::string title;
  std::string x_label;
  std::vector<Series> series;
  bool from_zero = false;  ///< Whether the vertical axis takes in 0.
};

/// Nothing if the chart has no points.
Html svg(Chart chart);

/// One line from 0 to its largest value, without axes, small enough for a table's cell.
Html sparkline(Series series);

}  // namespace deephinge::project
