// Arithmetic rules, with their atoms moved to the left and their numbers to the right.
#include <algorithm>
#include <cmath>

#include "scope.hpp"

namespace deephinge::rules {
namespace {

using Operation = Coefficient::Kind;

bool is_scalar(const Node& node) {
  return node.kind != Syntax::atom && !node.compares() && std::ranges::all_of(node.children, is_scalar);
}

bool is_sum(const Node& node) { return node.kind == Syntax::plus || node.kind == Syntax::minus; }
bool is_product(const Node& node) { return node.kind == Syntax::times || node.kind == Syntax::divided; }
bool divides_atom(const Node& node) { return node.kind == Syntax::divided && !is_scalar(node); }
bool has_leading_coefficient(const Node& node) {
  return is_product(node) && (is_scalar(node[0]) || has_leading_coefficient(node[0]));
}

/// Whether PSL, which takes any run of numbers as one coefficient, joins numbers across this operator and so gives
/// another value.
bool psl_reads_otherwise(const Node& node) {
  if (is_product(node)) return divides_atom(node[0]);
  const Node& previous = is_sum(node[0]) ? node[0][1] : node[0];
  if (!is_scalar(node[1])) return is_scalar(previous) && has_leading_coefficient(node[1]);
  const bool subtracted = node[0].kind == Syntax::minus && !is_scalar(node[0]);
  return divides_atom(previous) || (subtracted && is_scalar(previous));
}

std::optional<Operation> operation(Syntax written) {
  constexpr std::pair<Syntax, Operation> kOperations[] = {
      {Syntax::plus, Operation::add},        {Syntax::minus, Operation::subtract},
      {Syntax::times, Operation::multiply},  {Syntax::divided, Operation::divide},
      {Syntax::minimum, Operation::minimum}, {Syntax::maximum, Operation::maximum}};
  for (const auto& [syntax, meaning] : kOperations) {
    if (syntax == written) return meaning;
  }
  return {};
}

class LinearBuilder {
 public:
  explicit LinearBuilder(Scope& scope) : scope_(scope), source_(scope.source()) {}

  /// Cardinalities and comparisons may come before the atoms whose variables they use, so atoms are bound first.
  void bind_atoms(const Node& node) {
    if (node.kind == Syntax::atom) linear_.summands.push_back({.atom = scope_.bind(node)});
    for (const auto& child : node.children) bind_atoms(child);
  }

  /// Adds sign × node to the left side.
  void add(const Node& node, double sign) {
    if (is_scalar(node)) {
      linear_.constant =
          combine(sign > 0 ? Operation::subtract : Operation::add, std::move(linear_.constant), scalar(node), node);
    } else if (node.kind == Syntax::brackets || node.kind == Syntax::negative) {
      add(node[0], node.kind == Syntax::negative ? -sign : sign);
    } else if (is_sum(node)) {
      note_precedence(node);
      add(node[0], sign);
      add(node[1], node.kind == Syntax::minus ? -sign : sign);
    } else {
      add_scaled(node, {.number = sign});
    }
  }

  void add_filter(const Node& filter) {
    const std::size_t variable = scope_.summed(filter);
    if (std::ranges::count(linear_.filters, variable, &Filter::variable) > 0) {
      source_.fail(filter.token, "{} has two filters; join them with '&'", filter.token);
    }
    linear_.filters.push_back({variable, condition(filter[0], variable)});
  }

  Linear finish(const Node& relation) {
    if (linear_.summands.empty()) source_.fail(relation.token, "a rule needs at least one atom");
    if (relation.kind == Syntax::at_most) linear_.relation = Linear::Relation::at_most;
    if (relation.kind == Syntax::at_least) linear_.relation = Linear::Relation::at_least;
    return std::move(linear_);
  }

 private:
  /// Adds factor × node, where the node holds one atom or comparison.
  void add_scaled(const Node& node, Coefficient factor) {
    if (node.kind == Syntax::atom) {
      linear_.summands[scaled_++].coefficient = std::move(factor);
    } else if (node.compares()) {
      linear_.conditions.push_back(scope_.compare({&node}));
    } else if (node.kind == Syntax::brackets) {
      add_scaled(node[0], std::move(factor));
    } else if (node.kind == Syntax::negative) {
      add_scaled(node[0], combine(Operation::multiply, {.number = -1}, std::move(factor), node));
    } else if (node.kind == Syntax::times && is_scalar(node[0])) {
      add_scaled(node[1], combine(Operation::multiply, std::move(factor), scalar(node[0]), node));
    } else if (is_product(node) && is_scalar(node[1]) && (node.kind == Syntax::divided || divides_atom(node[0]))) {
      note_precedence(node);
      const auto scaling = node.kind == Syntax::divided ? Operation::divide : Operation::multiply;
      add_scaled(node[0], combine(scaling, std::move(factor), scalar(node[1]), node));
    } else {
      refuse(node);
    }
  }

  Coefficient scalar(const Node& node) const {
    if (node.kind == Syntax::number) return {.number = scope_.number(node)};
    if (node.kind == Syntax::cardinality) return {.kind = Operation::cardinality, .variable = scope_.summed(node)};
    if (node.kind == Syntax::brackets) return scalar(node[0]);
    if (node.kind == Syntax::negative) return combine(Operation::subtract, {}, scalar(node[0]), node);
    const auto meaning = operation(node.kind);
    if (!meaning) refuse(node);
    return combine(*meaning, scalar(node[0]), scalar(node[1]), node);
  }

  /// Numbers are folded, so a coefficient without a cardinality is always one number.
  Coefficient combine(Operation kind, Coefficient left, Coefficient right, const Node& written) const {
    const bool right_known = right.kind == Operation::number;
    if (kind == Operation::divide && right_known && right.number == 0) source_.fail(written.token, "division by zero");
    const bool known = left.kind == Operation::number && right_known;
    Coefficient combined{.kind = kind};
    combined.operands.push_back(std::move(left));
    combined.operands.push_back(std::move(right));
    if (!known) return combined;
    const double value = combined.evaluate({});
    if (!std::isfinite(value)) source_.fail(written.token, "the result is too large for a 64-bit float");
    return {.number = value};
  }

  Condition condition(const Node& node, std::size_t filtered) const {
    const Node& inner = node.unbracketed();
    if (inner.kind == Syntax::conjunction || inner.kind == Syntax::disjunction) {
      Condition joined{.kind = inner.kind == Syntax::conjunction ? Condition::Kind::all : Condition::Kind::any};
      for (const auto& operand : inner.children) joined.operands.push_back(condition(operand, filtered));
      return joined;
    }
    const Literal literal = scope_.literal(inner);
    if (literal.node->compares()) {
      return {.kind = Condition::Kind::comparison, .comparison = scope_.compare(literal, filtered)};
    }
    return {.kind = Condition::Kind::atom, .negated = literal.negated, .atom = scope_.use(*literal.node, filtered)};
  }

  [[noreturn]] void refuse(const Node& node) const {
    if (is_sum(node)) source_.fail(node.token, "a coefficient scales one atom, not a sum; write 2 * A(X) + 2 * B(X)");
    if (node.kind == Syntax::times && is_scalar(node[1])) {
      source_.fail(node.token, "a coefficient comes before its atom; write 2 * A(X)");
    }
    if (operation(node.kind)) {
      source_.fail(
          node.token,
          "a rule must be linear in its atoms; only numbers and |X| can multiply, divide or be in @Min and @Max");
    }
    source_.fail(
        node.token,
        "an arithmetic rule has no logical operators; write 1 - A(X) for !A(X), and put conditions in a filter");
  }

  void note_precedence(const Node& node) {
    if (noted_ || !psl_reads_otherwise(node)) return;
    noted_ = true;
    source_.warn(
        fmt::format("{}: this '{}' has the usual precedence, but PSL takes the numbers around it as one coefficient; "
                    "add brackets to say which is meant",
                    source_.place(node.token).where.text(), node.token));
  }

  Scope& scope_;
  const Source& source_;
  Linear linear_;
  std::size_t scaled_ = 0;  ///< The summands that have their coefficient.
  bool noted_ = false;
};

}  // namespace

Linear lower_linear(const Node& relation, std::span<const Node> filters, Scope& scope) {
  LinearBuilder builder(scope);
  builder.bind_atoms(relation);
  builder.add(relation[0], 1);
  builder.add(relation[1], -1);
  for (const auto& filter : filters) builder.add_filter(filter);
  return builder.finish(relation);
}

}  // namespace deephinge::rules
