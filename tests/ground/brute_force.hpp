// A grounder that follows the language's definition word by word: it tries every substitution and every candidate.
#pragma once

#include <set>

#include "model.hpp"

namespace deephinge::ground {

class BruteForce {
 public:
  std::vector<std::string> rows;
  std::size_t violations = 0;
  bool fails = false;

  BruteForce(const Model& model, const rules::Rule& rule, const std::vector<std::string>& domain, bool skip_missing)
      : model_(model), rule_(rule), domain_(domain), skip_missing_(skip_missing), bindings_(rule.variables.size(), 0) {
    for (std::uint32_t p = 0; p < model.schema.size(); ++p) {
      atoms_.emplace_back();
      for (const auto partition : {Partition::observations, Partition::targets}) {
        const data::Table& table = model.facts.at(PredicateId{p}, partition);
        for (std::size_t row = 0; row < table.size(); ++row) {
          Tuple tuple;
          for (const auto constant : table[row]) tuple += letter(model.symbols.text(constant));
          atoms_[p][tuple] = partition == Partition::targets ? kTarget : table.values[row];
        }
      }
    }
    std::set<std::size_t> plain;
    for (std::size_t variable = 0; variable < bindings_.size(); ++variable) plain.insert(variable);
    for (const rules::Atom* atom : rule.atoms()) {
      for (const std::size_t variable : summed_in(*atom)) plain.erase(variable);
    }
    substitute({plain.begin(), plain.end()}, [&] { std::visit([&](const auto& body) { ground(body); }, rule.body); });
  }

 private:
  using Tuple = std::string;  ///< One letter for each argument: its position in the domain.
  static constexpr double kTarget = -1;
  static constexpr double kMissing = -2;

  struct Row {
    std::map<std::string, double> terms;
    double constant = 0;
  };

  char letter(const std::string& text) const {
    return static_cast<char>(std::ranges::find(domain_, text) - domain_.begin());
  }
  char letter(const rules::Term& term) const {
    return term.kind == rules::Term::Kind::constant ? letter(term.constant) : bindings_[term.variable];
  }
  bool open(const rules::Atom& atom) const { return !model_.facts.at(atom.predicate, Partition::targets).empty(); }

  static std::vector<std::size_t> summed_in(const rules::Atom& atom) {
    std::vector<std::size_t> variables;
    for (const auto& term : atom.terms) {
      if (term.kind == rules::Term::Kind::summed) variables.push_back(term.variable);
    }
    return variables;
  }

  void substitute(const std::vector<std::size_t>& variables, const std::function<void()>& visit, std::size_t next = 0) {
    if (next == variables.size()) return visit();
    for (std::size_t constant = 0; constant < domain_.size(); ++constant) {
      bindings_[variables[next]] = static_cast<char>(constant);
      substitute(variables, visit, next + 1);
    }
  }

  double value(const rules::Atom& atom) const {
    Tuple tuple;
    for (const auto& term : atom.terms) tuple += letter(term);
    const auto found = atoms_[index(atom.predicate)].find(tuple);
    return found == atoms_[index(atom.predicate)].end() ? kMissing : found->second;
  }

  bool holds(const rules::Comparison& comparison) const {
    const std::string& left = domain_[letter(comparison.left)];
    const std::string& right = domain_[letter(comparison.right)];
    return std::array{left == right, left != right, left < right, left >= right}[index(comparison.kind)];
  }

  bool holds(const rules::Condition& condition) const {
    using Kind = rules::Condition::Kind;
    if (condition.kind == Kind::atom) return (value(condition.atom) > 0) != condition.negated;
    if (condition.kind == Kind::comparison) return holds(condition.comparison);
    return condition.kind == Kind::all ? all_hold(condition.operands)
                                       : std::ranges::any_of(condition.operands, [&](auto& c) { return holds(c); });
  }

  template <class Conditions>
  bool all_hold(const Conditions& conditions) const {
    return std::ranges::all_of(conditions, [&](const auto& condition) { return holds(condition); });
  }

  void add(Row& row, const rules::Atom& atom, double coefficient) const {
    if (value(atom) != kTarget) {
      row.constant += coefficient * std::max(0.0, value(atom));
      return;
    }
    std::vector<std::string> arguments;
    arguments.reserve(atom.terms.size());
    for (const auto& term : atom.terms) arguments.push_back(domain_[letter(term)]);
    row.terms[fmt::format("{}({})", model_.schema[atom.predicate].name, fmt::join(arguments, ","))] += coefficient;
  }

  void finish(Row row, bool equality) {
    double lowest = row.constant;
    double highest = row.constant;
    for (const auto& [atom, coefficient] : row.terms) (coefficient < 0 ? lowest : highest) += coefficient;
    if (highest < 1e-9 && (!equality || lowest > -1e-9)) return;
    if (row.terms.empty()) {
      violations += rule_.weight ? 0 : 1;
      return;
    }
    std::erase_if(row.terms, [](const auto& term) { return std::abs(term.second) < 1e-12; });
    if (row.terms.empty() && !rule_.weight) {
      ++violations;
      return;
    }
    rows.push_back(row_text(row.terms, row.constant));
  }

  void ground(const rules::Clause& clause) {
    for (const auto& atom : clause.negated) {
      if (const double known = value(atom); known == kMissing || known == 0) return;
    }
    if (!all_hold(clause.conditions)) return;
    if (std::ranges::any_of(clause.plain, [&](const auto& atom) { return value(atom) == 1; })) return;
    if (std::ranges::any_of(clause.plain, [&](const auto& atom) { return value(atom) == kMissing && open(atom); })) {
      fails |= !skip_missing_;
      return;
    }
    Row row{.constant = 1 - static_cast<double>(clause.negated.size())};
    for (const auto& atom : clause.negated) add(row, atom, 1);
    for (const auto& atom : clause.plain) add(row, atom, -1);
    finish(row, false);
  }

  /// Whether some existing atom agrees with the written constants and has this summed variable's constant.
  bool is_candidate(const rules::Atom& atom, std::size_t variable) {
    const auto [known, fresh] = candidates_.try_emplace({variable, bindings_[variable]}, false);
    if (!fresh) return known->second;
    for (const auto& [tuple, ignored] : atoms_[index(atom.predicate)]) {
      bool agrees = true;
      for (std::size_t position = 0; position < tuple.size(); ++position) {
        const rules::Term& term = atom.terms[position];
        const bool fixed = term.kind == rules::Term::Kind::constant || term.variable == variable;
        agrees &= !fixed || tuple[position] == letter(term);
      }
      known->second |= agrees;
    }
    return known->second;
  }

  /// Visits the terms of a summand, and returns whether it has any atom before filters.
  bool for_each_term(const rules::Linear& linear, const rules::Atom& atom, const std::function<void()>& visit) {
    const auto summed = summed_in(atom);
    bool exists = false;
    substitute(summed, [&] {
      const bool listed = value(atom) != kMissing;
      exists |= listed;
      if (!listed && (open(atom) || summed.empty())) return;
      for (const std::size_t variable : summed) {
        if (!is_candidate(atom, variable)) return;
        for (const auto& filter : linear.filters) {
          if (filter.variable == variable && !holds(filter.condition)) return;
        }
      }
      visit();
    });
    return exists;
  }

  void ground(const rules::Linear& linear) {
    if (!all_hold(linear.conditions)) return;
    std::vector<double> cardinalities(bindings_.size());
    double terms = 0;
    for (const auto& summand : linear.summands) {
      double count = 0;
      if (!for_each_term(linear, summand.atom, [&] { ++count; })) return;
      for (const std::size_t variable : summed_in(summand.atom)) cardinalities[variable] = count;
      terms += count;
    }
    if (terms == 0) return;
    const double sign = linear.relation == rules::Linear::Relation::at_least ? -1 : 1;
    Row row{.constant = -sign * linear.constant.evaluate(cardinalities)};
    for (const auto& summand : linear.summands) {
      const double coefficient = sign * summand.coefficient.evaluate(cardinalities);
      for_each_term(linear, summand.atom, [&] { add(row, summand.atom, coefficient); });
    }
    finish(row, linear.relation == rules::Linear::Relation::equal);
  }

  const Model& model_;
  const rules::Rule& rule_;
  const std::vector<std::string>& domain_;
  bool skip_missing_;
  std::string bindings_;
  std::vector<std::map<Tuple, double>> atoms_;
  std::map<std::pair<std::size_t, char>, bool> candidates_;
};

}  // namespace deephinge::ground
