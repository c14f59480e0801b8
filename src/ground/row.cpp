#include "row.hpp"

#include <algorithm>
#include <cmath>

#include "deephinge/ground/ground.hpp"

namespace deephinge::ground {
namespace {

using LinearRelation = rules::Linear::Relation;

/// Relative to a row's magnitude: a violation below this is rounding error.
constexpr double kRounding = 2e-15;
/// Longer rows find their repeated columns by sorting.
constexpr std::size_t kShortRow = 24;

bool is_equality(const rules::Rule& rule) {
  const auto* linear = std::get_if<rules::Linear>(&rule.body);
  return linear != nullptr && linear->relation == LinearRelation::equal;
}

}  // namespace

solve::RowKind row_kind(const rules::Rule& rule) {
  using solve::RowKind;
  if (!rule.weight) return is_equality(rule) ? RowKind::equality : RowKind::inequality;
  if (*rule.weight < 0) return RowKind::linear;
  if (is_equality(rule)) return rule.squared ? RowKind::square : RowKind::absolute;
  return rule.squared ? RowKind::squared_hinge : RowKind::hinge;
}

RowMaker::RowMaker(const Plan& plan, Join& join)
    : query_(&plan.query),
      sums_(plan.sums),
      join_(&join),
      equality_(is_equality(*plan.query.rule)),
      expansions_(plan.sums.size()),
      cardinalities_(plan.query.rule->variables.size()),
      right_side_(-1),
      room_(plan.query.atoms.size()) {
  const Database& database = *query_->database;
  for (const Pattern& pattern : query_->atoms) {
    const auto first_target = static_cast<std::uint32_t>(database.first_target(pattern.predicate));
    const auto first_symbolic = static_cast<std::uint32_t>(database.first_symbolic(pattern.predicate));
    items_.push_back({pattern.optional ? -1.0 : 1.0, first_target, first_symbolic - pattern.targets});
    right_side_ += pattern.optional ? 0 : 1;
    may_repeat_ |=
        pattern.unknowns > 0 && std::ranges::count(query_->atoms, pattern.predicate, &Pattern::predicate) > 1;
  }
  if (query_->linear == nullptr) return;
  if (query_->linear->relation == LinearRelation::at_least) sign_ = -1;
  for (std::uint32_t sum = 0; sum < sums_.size(); ++sum) {
    items_[sums_[sum].atom()].sum = sum;
    counting_ |= sums_[sum].counted();
  }
  finite_ = evaluate_coefficients();
}

bool RowMaker::evaluate_coefficients() {
  right_side_ = query_->linear->constant.evaluate(cardinalities_);
  bool finite = std::isfinite(right_side_);
  for (std::size_t atom = 0; atom < items_.size(); ++atom) {
    items_[atom].coefficient = query_->linear->summands[atom].coefficient.evaluate(cardinalities_);
    finite &= std::isfinite(items_[atom].coefficient);
  }
  return finite;
}

/// Returns whether any atom is left.
[[gnu::noinline]] bool RowMaker::expand_sums() {
  bool any = sums_.size() < items_.size();
  std::size_t atoms = items_.size();
  for (std::size_t sum = 0; sum < sums_.size(); ++sum) {
    sums_[sum].expand(*query_, join_->values(), expansions_[sum], cardinalities_);
    any |= expansions_[sum].count > 0;
    atoms += expansions_[sum].rows.size();
  }
  if (room_.size() < atoms) room_.resize(atoms);
  if (counting_) finite_ = evaluate_coefficients();
  return any;
}

std::span<const std::uint32_t> RowMaker::rows_of(std::size_t atom) const {
  const std::uint32_t sum = items_[atom].sum;
  return sum == kAbsent ? std::span(&join_->match(atom), 1) : expansions_[sum].rows;
}

inline void RowMaker::collect_terms() {
  // Locals, which the compiler can keep in registers across the stores of terms.
  Term* const first = room_.data();
  Term* last = first;
  double constant = 0 - sign_ * right_side_;
  double magnitude = std::abs(right_side_);
  bool has_target = false;
  for (std::size_t atom = 0; atom < items_.size(); ++atom) {
    const Pattern& pattern = query_->atoms[atom];
    const Item& item = items_[atom];
    const double coefficient = sign_ * item.coefficient;
    const auto add = [&](std::uint32_t row) {
      if (row < pattern.unknowns) {
        const bool target = row < pattern.targets;
        has_target |= target;
        if (coefficient != 0) *last++ = {row + (target ? item.first_target : item.symbolic_offset), coefficient};
        magnitude += std::abs(coefficient);
      } else if (row != kAbsent) {
        constant += coefficient * pattern.observed[row];
        magnitude += std::abs(coefficient * pattern.observed[row]);
      }
    };
    if (item.sum == kAbsent) {
      add(join_->match(atom));
    } else {
      std::ranges::for_each(expansions_[item.sum].rows, add);
    }
  }
  terms_ = {first, last};
  constant_ = constant;
  magnitude_ = magnitude;
  has_target_ = has_target;
}

[[gnu::noinline]] void RowMaker::sort_terms() { std::ranges::stable_sort(terms_, {}, &Term::column); }

void RowMaker::merge_terms() {
  const bool sorted = terms_.size() > kShortRow;
  if (sorted) sort_terms();
  Term* const first = terms_.data();
  Term* last = first;
  for (const Term term : terms_) {
    Term* same = sorted && last > first ? last - 1 : first;
    while (same < last && same->column != term.column) ++same;
    if (same == last) {
      *last++ = term;
    } else {
      const double total = same->coefficient + term.coefficient;
      same->coefficient = std::abs(total) <= kRounding * std::abs(term.coefficient) ? 0 : total;
    }
  }
  if (last < first + terms_.size()) {
    last = std::remove_if(first, last, [](const Term& term) { return term.coefficient == 0; });
  }
  terms_ = {first, last};
}

inline Outcome RowMaker::classify() {
  double lowest = constant_;
  double highest = constant_;
  for (const Term& term : terms_) {
    const double rise = 0.5 * (term.coefficient + std::abs(term.coefficient));  // max(0, ·) without a branch
    lowest += term.coefficient - rise;
    highest += rise;
  }
  const rules::Rule& rule = *query_->rule;
  const double rounding = kRounding * magnitude_;
  if (!has_target_ || terms_.empty()) {
    const double least_violation = equality_ ? std::max(lowest, -highest) : lowest;
    const double tolerance = std::max(kReportedViolation, rounding);
    if (!rule.weight && least_violation > tolerance) return Outcome::violated_constant;
    const double most_violation = equality_ ? std::max(highest, -lowest) : highest;
    if (!has_target_) return !rule.weight && most_violation > tolerance ? Outcome::undecided : Outcome::nothing;
  }
  const bool positive = highest > rounding;
  const bool negative = lowest < -rounding;
  if (!positive && !(equality_ && negative)) {
    // PSL too drops an idle bound on a single atom.
    const bool bound = query_->linear != nullptr && items_.size() == 1 && terms_.size() == 1;
    return bound ? Outcome::nothing : Outcome::never_violated;
  }
  if (rule.weight.value_or(0) >= 0) return Outcome::row;
  if (rule.squared || (positive && negative)) return Outcome::not_convex;
  if (negative) {  // |d| is −d over the whole box.
    constant_ = -constant_;
    for (Term& term : terms_) term.coefficient = -term.coefficient;
  }
  return Outcome::row;
}

[[gnu::flatten]] Outcome RowMaker::make() {
  if (join_->misses_target()) return Outcome::missing_target;
  if (!sums_.empty() && !expand_sums()) return Outcome::nothing;
  collect_terms();
  if (!finite_ || !std::isfinite(magnitude_)) return Outcome::not_finite;
  if (may_repeat_) merge_terms();
  return classify();
}

GroundAtom RowMaker::ground_atom(std::size_t atom, std::uint32_t row) const {
  const Pattern& pattern = query_->atoms[atom];
  GroundAtom result{.predicate = pattern.predicate, .coefficient = items_[atom].coefficient};
  const auto substituted = pattern.key(join_->values());
  for (std::size_t position = 0; position < pattern.slots.size(); ++position) {
    const Constant constant = row == kAbsent ? substituted(position) : pattern.relation->table()[row][position];
    result.arguments.push_back(query_->text(constant));
  }
  if (row != kAbsent) result.entry = query_->database->entry(pattern.predicate, row);
  return result;
}

GroundRule RowMaker::ground_rule() const {
  GroundRule result{.rule = query_->rule, .constant = right_side_};
  for (std::size_t atom = 0; atom < items_.size(); ++atom) {
    for (const std::uint32_t row : rows_of(atom)) result.atoms.push_back(ground_atom(atom, row));
  }
  return result;
}

void RowMaker::fail(Outcome outcome) const {
  const rules::Rule& rule = *query_->rule;
  const rules::Schema& schema = query_->database->schema();
  const std::string instance = readable_text(ground_rule(), schema);
  if (outcome == Outcome::not_finite) {
    throw rule_error(rule, fmt::format("has a coefficient that is not finite, in `{}`; if it divides by the size of a "
                                       "sum that can be empty, divide by @Max[1, |X|] instead",
                                       instance));
  }
  if (outcome == Outcome::not_convex) {
    throw rule_error(rule, fmt::format("has a negative weight, which makes the energy non-convex in `{}`; negate its "
                                       "head or reverse its relation, and give it a positive weight",
                                       instance));
  }
  std::size_t atom = 0;
  while (join_->match(atom) != kAbsent || !query_->atoms[atom].open) ++atom;
  throw rule_error(rule, fmt::format("needs {}, which is neither a target nor an observation, for `{}`; list the atom, "
                                     "or set pam.throw=false to skip such ground rules",
                                     readable_text(ground_atom(atom, kAbsent), schema), instance));
}

}  // namespace deephinge::ground
