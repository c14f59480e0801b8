#include "deephinge/ground/ground.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "deephinge/base/huge_pages.hpp"
#include "deephinge/base/text.hpp"
#include "parallel.hpp"
#include "row.hpp"
#include "size.hpp"

namespace deephinge::ground {
namespace {

/// Work of a rule's plan, in the unit of kTaskWork, apart from its indexes.
constexpr double kPlanWork = 100;
/// A rule that may be large gets this many slices even if its samples missed the hubs.
constexpr double kLeastSlices = 16;
constexpr double kMostSlices = 1 << 30;
/// A slice reports its rows to the memory limit each time that it has this many more terms.
constexpr std::size_t kChargeTerms = 1 << 16;

/// The most that a small grounding reserves in an array. More would make malloc shrink and regrow the heap each time.
constexpr std::size_t kSmallRoom = 1536;
constexpr std::size_t kShortArray = 1 << 16;

/// Ground rules to warn of.
struct Cases {
  std::size_t count = 0;
  std::string first;

  void add(Cases later) {
    if (count == 0) first = std::move(later.first);
    count += later.count;
  }
};

/// Hard ground rules that have no target.
struct Violations {
  Cases broken;      ///< By the observations.
  Cases unenforced;  ///< They have deep atoms, which may break them.
  solve::Program undecided;
};

/// Whether the last row has a deep atom and no target. Deep atoms' columns come straight after the targets'.
bool ends_with_deep_row(const solve::Program& program, const Database& database) {
  const auto columns = program.columns_of(program.rows() - 1);
  if (columns.empty()) return false;
  const std::size_t lowest = index(std::ranges::min(columns));
  return lowest >= database.variables() && lowest < database.variables() + database.deep_inputs();
}

/// One call of ground().
class Grounder {
 public:
  Grounder(const Database& database, std::span<const rules::Rule> rules, const Options& options)
      : options_(options), plans_(rules.size()), limit_(options.memory_limit != 0 ? options.memory_limit : SIZE_MAX) {
    result_.program.variables = database.variables();
    result_.program.inputs = database.inputs();
    result_.rows_per_rule.resize(rules.size());
    result_.program.kinds.reserve(rules.size());
    for (const auto& rule : rules) result_.program.kinds.push_back(row_kind(rule));
    double work = kPlanWork * static_cast<double>(rules.size());
    work += database.variables() + database.inputs();
    for_each_index(rules.size(), work, [&](std::size_t r) {
      plans_[r] = std::make_unique<const Plan>(database, rules[r], PlanOptions{options.skip_missing_targets});
    });
  }

  Grounding run() && {
    Size most;
    for (const auto& plan : plans_) most = most + Size{1, plan->most_terms} * plan->most_substitutions;
    if (most.rows + most.terms <= kTaskWork) {
      run_small(most);
    } else {
      run_large();
    }
    // A caller may keep many small programs, and spare room costs memory where it shares pages with them.
    for_each_array(result_.program, {}, [](auto& array, std::size_t) {
      if (array.size() < kShortArray) array.shrink_to_fit();
    });
    result_.undecided.kinds = result_.program.kinds;
    return std::move(result_);
  }

 private:
  struct Piece {
    solve::Program rows;
    Violations violations;
  };

  /// Calls `change(array, its length in a program of this size)` for each array that grows with the rows.
  template <class Change>
  static void for_each_array(solve::Program& program, const Size& size, const Change& change) {
    const auto rows = static_cast<std::size_t>(size.rows);
    const auto terms = static_cast<std::size_t>(size.terms);
    change(program.groups, rows);
    change(program.constants, rows);
    change(program.starts, rows + 1);
    change(program.columns, terms);
    change(program.coefficients, terms);
  }

  void run_small(const Size& most) {
    for_each_array(result_.program, most,
                   [](auto& array, std::size_t length) { array.reserve(std::min(length, kSmallRoom)); });
    for (std::size_t r = 0; r < plans_.size(); ++r) {
      const std::size_t before = result_.program.rows();
      Violations violations = ground_slice(r, {}, result_.program);
      record(r, {}, result_.program.rows() - before, std::move(violations));
    }
  }

  /// Threads ground slices into small buffers, which are appended in order to a program whose room is set aside once.
  void run_large() {
    if (options_.memory_limit == 0) limit_ = default_memory_limit();
    std::vector<Estimate> estimates(plans_.size());
    const auto sample = [&](std::size_t r) { estimates[r] = estimate(*plans_[r], limit_); };
    for_each_index(plans_.size(), kTaskWork / 4 * static_cast<double>(plans_.size()), sample);
    reserve(estimates);

    std::vector<std::size_t> first_task{0};
    for (std::size_t r = 0; r < plans_.size(); ++r) {
      const double least = std::clamp(most_work(*plans_[r]) / kTaskWork, 1.0, kLeastSlices);
      const double slices = std::min(kMostSlices, std::max(least, estimates[r].work / (2 * kTaskWork)));
      first_task.push_back(first_task.back() + static_cast<std::size_t>(slices));
    }
    const auto locate = [&](std::size_t task) {
      const std::size_t r = std::ranges::upper_bound(first_task, task) - first_task.begin() - 1;
      return std::pair(r, Slice{task - first_task[r], first_task[r + 1] - first_task[r]});
    };
    std::vector<Piece> pieces(useful_slots());
    const auto produce = [&](std::size_t task, std::size_t slot) {
      const auto [r, slice] = locate(task);
      Piece piece = std::move(pieces[slot]);  // Neighbouring slots share cache lines.
      for_each_array(piece.rows, {}, [](auto& array, std::size_t length) { array.resize(length); });
      piece.violations = ground_slice(r, slice, piece.rows);
      pieces[slot] = std::move(piece);
    };
    const auto consume = [&](std::size_t task, std::size_t slot) {
      const auto [r, slice] = locate(task);
      append(pieces[slot].rows, result_.program);
      record(r, slice, pieces[slot].rows.rows(), std::move(pieces[slot].violations));
    };
    run_in_order(first_task.back(), pieces.size(), produce, consume);
  }

  /// Refuses a program that is surely too large. Otherwise sets aside ample room: untouched pages take no memory.
  void reserve(std::span<const Estimate> estimates) {
    Estimate total;
    for (const auto& one : estimates) total = {total.low + one.low, total.likely + one.likely, total.high + one.high};
    if (!fits(total.low, limit_)) {
      const auto worst = std::ranges::max_element(estimates, {}, [](const auto& one) { return one.likely.bytes(); });
      throw too_large(*plans_[worst - estimates.begin()]->query.rule, "about", worst->likely, total.likely, limit_);
    }
    const Size room = total.high * std::min(1.25, static_cast<double>(limit_) / std::max(total.high.bytes(), 1.0));
    for_each_array(result_.program, room, [](auto& array, std::size_t length) {
      array.reserve(length);
      advise_huge_pages(array.data(), length * sizeof(array[0]));
    });
  }

  Violations ground_slice(std::size_t r, Slice slice, solve::Program& program) {
    const Plan& plan = *plans_[r];
    Join join(plan, slice);
    RowMaker maker(plan, join);
    Violations violations;
    const Database& database = *plan.query.database;
    const bool may_be_unenforced = !plan.query.rule->weight && database.deep_inputs() > 0;
    const auto note = [&](Cases& cases) {
      if (cases.count++ == 0) cases.first = readable_text(maker.ground_rule(), database.schema());
    };
    std::size_t rows = 0;
    std::size_t terms = 0;
    while (join.next()) {
      const Outcome outcome = maker.check(maker.make());
      if (outcome == Outcome::row) {
        maker.append(RuleId{static_cast<std::uint32_t>(r)}, program);
        if (may_be_unenforced && ends_with_deep_row(program, database)) note(violations.unenforced);
        terms += maker.terms();
        if (++rows + terms >= kChargeTerms) charge(r, std::exchange(rows, 0), std::exchange(terms, 0));
      } else if (outcome == Outcome::violated_constant) {
        note(violations.broken);
      } else if (outcome == Outcome::undecided) {
        maker.append(RuleId{static_cast<std::uint32_t>(r)}, violations.undecided);
        charge(r, 1, maker.terms());
      }
    }
    charge(r, rows, terms);
    return violations;
  }

  /// The limits hold even where the estimate was wrong.
  void charge(std::size_t r, std::size_t rows, std::size_t terms) {
    const auto add = [&](Tally& tally) {
      return Size{static_cast<double>(tally.rows += rows), static_cast<double>(tally.terms += terms)};
    };
    const Size own = add(tallies_[r]);
    const Size total = add(tallies_.back());
    if (!fits(total, limit_)) throw too_large(*plans_[r]->query.rule, "at least", own, total, limit_);
  }

  static void append(const solve::Program& piece, solve::Program& program) {
    const auto extend = [](auto& array, const auto& more) { array.insert(array.end(), more.begin(), more.end()); };
    const std::uint32_t offset = program.starts.back();
    extend(program.groups, piece.groups);
    extend(program.constants, piece.constants);
    extend(program.columns, piece.columns);
    extend(program.coefficients, piece.coefficients);
    extend(program.starts, std::span(piece.starts).subspan(1));
    for (std::uint32_t& start : std::span(program.starts).last(piece.rows())) start += offset;
  }

  /// Called for each slice, in order.
  void record(std::size_t r, Slice slice, std::size_t rows, Violations violations) {
    result_.rows_per_rule[r] += rows;
    append(violations.undecided, result_.undecided);
    violations_.broken.add(std::move(violations.broken));
    violations_.unenforced.add(std::move(violations.unenforced));
    if (slice.part + 1 == slice.parts) warn_of(std::exchange(violations_, {}), r);
    if (!options_.progress) return;
    const double fraction = static_cast<double>(slice.part + 1) / static_cast<double>(slice.parts);
    options_.progress({RuleId{static_cast<std::uint32_t>(r)}, result_.rows_per_rule[r], fraction});
  }

  void warn_of(const Violations& violations, std::size_t r) {
    const auto warn = [&](const Cases& cases, std::string_view fault, std::string_view advice) {
      if (cases.count == 0) return;
      const auto problem =
          fmt::format("{} in {}, such as `{}`; {}", fault, counted(cases.count, "ground rule"), cases.first, advice);
      result_.warnings.emplace_back(rule_error(*plans_[r]->query.rule, problem).what());
      result_.warned_rules.push_back(RuleId{static_cast<std::uint32_t>(r)});
    };
    warn(violations.broken, "is broken by the observations alone",
         "no target can mend that, so correct the data or give the rule a weight");
    warn(violations.unenforced, "has deep atoms and no target",
         "inference cannot move a network's outputs, so these are not enforced; with a weight, the rule would train "
         "the network");
  }

  struct Tally {
    std::atomic<std::size_t> rows{0};
    std::atomic<std::size_t> terms{0};
  };

  const Options& options_;
  std::vector<std::unique_ptr<const Plan>> plans_;
  std::size_t limit_;
  std::vector<Tally> tallies_{plans_.size() + 1};  ///< One for each rule, then the total.
  Violations violations_;                          ///< Of the rule that is being recorded.
  Grounding result_;
};

}  // namespace

Grounding ground(const Database& database, std::span<const rules::Rule> rules, const Options& options) {
  return Grounder(database, rules, options).run();
}

}  // namespace deephinge::ground
