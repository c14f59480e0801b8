// Programs of the shapes that real models ground to, for the solver's tests and its benchmark.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "deephinge/base/random.hpp"
#include "deephinge/solve/solve.hpp"

namespace deephinge::solve::families {

using Terms = std::vector<std::pair<std::size_t, double>>;

/// A program with the numbers for one solve.
struct Model {
  Program program;
  std::vector<double> weights;
  std::vector<double> inputs;
  std::vector<double> tilt;
  std::vector<Pin> pins;

  explicit Model(std::size_t variables, std::size_t input_count = 0) : inputs(input_count) {
    program.variables = static_cast<std::uint32_t>(variables);
    program.inputs = static_cast<std::uint32_t>(input_count);
  }

  Values values() const { return {weights, inputs, tilt}; }
  std::size_t input(std::size_t number) const { return program.variables + number; }
  void pin(std::size_t variable, double value) { pins.push_back({static_cast<AtomId>(variable), value}); }

  /// Starts a group, which the rows that follow join.
  void rule(RowKind kind, double weight = 0) {
    program.kinds.push_back(kind);
    weights.push_back(weight);
  }

  void row(const Terms& terms, double constant) {
    for (const auto& [column, coefficient] : terms) program.add_term(static_cast<AtomId>(column), coefficient);
    program.end_row(static_cast<RuleId>(weights.size() - 1), constant);
  }

  /// Adds the rule that each of `count` runs of `size` variables sums to one.
  void simplices(std::size_t begin, std::size_t count, std::size_t size) {
    rule(RowKind::equality);
    for (std::size_t i = 0; i < count; ++i) row(sum(begin + i * size, size), -1);
  }

  /// Adds the rule that the first variables are near the inputs from `begin`.
  void follow_inputs(std::size_t begin, std::size_t count, double weight) {
    rule(RowKind::square, weight);
    for (std::size_t j = 0; j < count; ++j) row({{input(begin + j), 1}, {j, -1}}, 0);
  }

  void prior(RowKind kind, double weight) {
    rule(kind, weight);
    for (std::size_t j = 0; j < program.variables; ++j) row({{j, 1}}, 0);
  }

  static Terms sum(std::size_t begin, std::size_t count) {
    Terms terms;
    for (std::size_t j = begin; j < begin + count; ++j) terms.emplace_back(j, 1);
    return terms;
  }
};

/// A softmax that favours one class by `confidence`.
inline void draw_softmax(Random& random, std::span<double> out, std::size_t favourite, double confidence) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = std::exp(random.uniform(0, 4) + (i == favourite) * confidence);
  const double total = std::accumulate(out.begin(), out.end(), 0.0);
  for (double& value : out) value /= total;
}

/// Two digits and their sum, read by a network and by an unreliable second reader.
inline Model addition(Random& random, bool labelled, double confidence, bool second_reader) {
  Model model(39, 40);
  const std::array digits{random.below(10), random.below(10)};
  for (std::size_t i = 0; i < 2; ++i) {
    draw_softmax(random, std::span(model.inputs).subspan(10 * i, 10), digits[i], confidence);
    model.inputs[20 + 10 * i + (random.below(4) == 0 ? random.below(10) : digits[i])] = 1;
  }
  model.follow_inputs(0, 20, second_reader ? 0.7 : 1);
  if (second_reader) model.follow_inputs(20, 20, 0.3);
  model.simplices(0, 2, 10);
  model.simplices(20, 1, 19);
  for (const auto& [a, b, s] : {std::array{1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
    model.rule(RowKind::inequality);
    for (std::size_t x = 0; x < 10; ++x) {
      for (std::size_t y = 0; y < 10; ++y) model.row({{x, a}, {10 + y, b}, {20 + x + y, s}}, -1);
    }
  }
  for (const std::size_t digit : {0, 10}) {
    model.rule(RowKind::inequality);
    for (std::size_t z = 0; z < 19; ++z) {
      Terms terms{{20 + z, 1}};
      for (std::size_t x = std::max<std::size_t>(z, 9) - 9; x <= z && x < 10; ++x) terms.emplace_back(digit + x, -1);
      model.row(terms, 0);
    }
  }
  for (std::size_t z = 0; labelled && z < 19; ++z) model.pin(20 + z, z == digits[0] + digits[1]);
  return model;
}

/// Each column has a joint atom for each (digit, digit, carry in), tied by sums to its margins.
inline Model long_addition(Random& random, std::size_t columns, double confidence) {
  const std::size_t sums = 20 * columns;
  const std::size_t carries = sums + 10 * columns;
  const std::size_t joints = carries + 2 * (columns + 1);
  Model model(joints + 200 * columns, sums);
  model.follow_inputs(0, sums, 1);
  model.simplices(0, 2 * columns, 10);
  model.rule(RowKind::equality);
  std::size_t carry = 0;
  for (std::size_t c = 0; c < columns; ++c) {
    std::vector<Terms> margins(34);
    const auto margin_atom = [&](std::size_t m) {
      return m < 20 ? 20 * c + m : (m < 30 ? sums + 10 * c + m - 20 : carries + 2 * c + m - 30);
    };
    for (std::size_t m = 0; m < 34; ++m) margins[m] = {{margin_atom(m), -1}};
    for (std::size_t joint = 0; joint < 200; ++joint) {
      const std::size_t x = joint / 20, y = joint / 2 % 10, in = joint % 2, total = x + y + in;
      for (const std::size_t m : {x, 10 + y, 20 + total % 10, 30 + in, 32 + total / 10}) {
        margins[m].emplace_back(joints + 200 * c + joint, 1);
      }
    }
    for (const Terms& terms : margins) model.row(terms, 0);
    std::size_t total = carry;
    for (std::size_t i = 0; i < 2; ++i) {
      const std::size_t digit = random.below(10);
      draw_softmax(random, std::span(model.inputs).subspan(20 * c + 10 * i, 10), digit, confidence);
      total += digit;
    }
    for (std::size_t z = 0; z < 10; ++z) model.pin(sums + 10 * c + z, z == total % 10);
    carry = total / 10;
  }
  for (std::size_t bit = 0; bit < 2; ++bit) {
    model.pin(carries + bit, bit == 0);
    model.pin(carries + 2 * columns + bit, bit == carry);
  }
  return model;
}

/// Sorted directed edges, most of them within a class (a node's number modulo `classes`). Skew above 1 makes hubs.
inline std::vector<std::pair<std::size_t, std::size_t>> draw_edges(Random& random, std::size_t nodes, std::size_t count,
                                                                   std::size_t classes, double skew) {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  while (edges.size() < count) {
    const std::size_t from = random.below(nodes);
    auto to = static_cast<std::size_t>(static_cast<double>(nodes) * std::pow(random.uniform(), skew));
    if (random.below(5) > 0) to = to / classes * classes + from % classes;
    if (to != from && to < nodes) edges.emplace_back(from, to);
  }
  std::sort(edges.begin(), edges.end());
  return edges;
}

/// Labels spread both ways along five edges a node; a tenth of the nodes are labelled. About 55 rows a node.
inline Model classification(Random& random, std::size_t nodes, RowKind kind, double skew) {
  constexpr std::size_t classes = 5;
  Model model(nodes * classes);
  const auto edges = draw_edges(random, nodes, 5 * nodes, classes, skew);
  for (const double sign : {1, -1}) {
    model.rule(kind, sign > 0 ? 1 : 0.6);
    for (const auto& [a, b] : edges) {
      for (std::size_t c = 0; c < classes; ++c) model.row({{a * classes + c, sign}, {b * classes + c, -sign}}, 0);
    }
  }
  model.prior(kind, 0.01);
  model.simplices(0, nodes, classes);
  for (std::size_t node = 0; node < nodes; ++node) {
    if (random.below(10) > 0) continue;
    for (std::size_t c = 0; c < classes; ++c) model.pin(node * classes + c, c == node % classes);
  }
  return model;
}

/// The same, with a local classifier's score for each atom, at which linear hinges leave fractional ties.
inline Model scored_classification(Random& random, std::size_t nodes, RowKind kind) {
  Model model = classification(random, nodes, kind, 2);
  model.rule(kind, 5);
  for (std::size_t j = 0; j < model.program.variables; ++j) {
    model.row({{j, -1}}, std::pow(random.uniform(), j % 5 == j / 5 % 5 ? 0.5 : 3));
  }
  return model;
}

/// Who knows whom: transitive, symmetric, and likelier between similar people. About people³ rows.
inline Model links(Random& random, std::size_t people, RowKind kind, RowKind symmetry) {
  Model model(people * people);
  const auto for_pairs = [&](const auto& visit) {
    for (std::size_t a = 0; a < people; ++a) {
      for (std::size_t b = 0; b < people; ++b) {
        if (a != b) visit(a, b);
      }
    }
  };
  model.rule(kind, 5);
  for_pairs([&](std::size_t a, std::size_t b) {
    for (std::size_t c = 0; c < people; ++c) {
      if (c != a && c != b) model.row({{a * people + b, 1}, {b * people + c, 1}, {a * people + c, -1}}, -1);
    }
  });
  model.rule(kind, 20);
  for_pairs([&](std::size_t a, std::size_t b) {
    model.row({{a * people + b, -1}}, a % 4 == b % 4 ? random.uniform(0.4, 1) : random.uniform(0, 0.7));
    if (a >= b || random.below(10) > 0) return;
    const double known = (a % 4 == b % 4) != (random.below(10) == 0);
    model.pin(a * people + b, known);
    model.pin(b * people + a, known);
  });
  model.rule(symmetry, 10'000);
  for_pairs([&](std::size_t a, std::size_t b) { model.row({{a * people + b, 1}, {b * people + a, -1}}, 0); });
  model.prior(kind, 5);
  return model;
}

/// Users rate similar items alike, and near a mean; half of the ratings are known. About 2,000 rows a user.
inline Model ratings(Random& random, std::size_t users) {
  constexpr std::size_t items = 100;
  Model model(users * items);
  const auto similar = draw_edges(random, items, 18 * items, 4, 1);
  std::vector<double> similarities(similar.size());
  for (double& similarity : similarities) similarity = random.uniform(0.7, 1);
  model.rule(RowKind::squared_hinge, 1);
  for (std::size_t edge = 0; edge < similar.size(); ++edge) {
    for (std::size_t j = 0; j < users * items; j += items) {
      model.row({{j + similar[edge].first, 1}, {j + similar[edge].second, -1}}, similarities[edge] - 1);
    }
  }
  for (const double sign : {1, -1}) {
    model.rule(RowKind::squared_hinge, 1);
    for (std::size_t j = 0; j < users * items; ++j) model.row({{j, sign}}, -sign * (0.3 + 0.1 * (j / items % 5)));
  }
  for (std::size_t j = 0; j < users * items; ++j) {
    if (random.below(2) == 0) model.pin(j, random.uniform());
  }
  return model;
}

/// A network's guesses, smoothed along two edges a node.
inline Model citations(Random& random, std::size_t nodes) {
  constexpr std::size_t classes = 7;
  Model model(nodes * classes, nodes * classes);
  model.follow_inputs(0, nodes * classes, 0.1);
  model.rule(RowKind::square, 0.9);
  for (const auto& [a, b] : draw_edges(random, nodes, 2 * nodes, classes, 2)) {
    for (std::size_t c = 0; c < classes; ++c) model.row({{a * classes + c, 1}, {b * classes + c, -1}}, 0);
  }
  model.simplices(0, nodes, classes);
  for (std::size_t node = 0; node < nodes; ++node) {
    draw_softmax(random, std::span(model.inputs).subspan(node * classes, classes), node % classes, 2);
    for (std::size_t c = 0; node % 20 == 0 && c < classes; ++c) model.pin(node * classes + c, c == node % classes);
  }
  return model;
}

/// Squared differences along a path from 0 to 1: as badly conditioned as its length squared.
inline Model chain(std::size_t length) {
  Model model(length + 1);
  model.rule(RowKind::square, static_cast<double>(length));
  for (std::size_t j = 0; j < length; ++j) model.row({{j, 1}, {j + 1, -1}}, 0);
  model.pin(0, 0);
  model.pin(length, 1);
  return model;
}

}  // namespace deephinge::solve::families
