#include "join.hpp"

namespace deephinge::ground {
namespace {

/// PSL drops a clause whose observed literal is this close to true.
constexpr double kNearlyTrue = 1e-4;

}  // namespace

Join::Join(const Plan& plan, Slice slice)
    : plan_(&plan), values_(plan.query.values), matches_(plan.query.atoms.size()), loops_(plan.steps.size()) {
  loops_[0] = {.source = plan.steps[0].sources.data(), .end = 1};
  restrict(0, slice);
}

inline void Join::open(std::size_t depth, const Verdict& verdict) {
  Loop& loop = loops_[depth];
  loop = {.end = kAbsent, .verdict = verdict};
  for (const Source& source : plan_->steps[depth].sources) {
    const Pattern& pattern = plan_->query.atoms[source.atom];
    const bool scan = source.index == nullptr;
    const auto rows = scan ? std::span<const std::uint32_t>() : source.index->rows(pattern.key(values_));
    const std::uint32_t count = scan ? pattern.relation->size() : rows.size();
    if (count >= loop.end) continue;
    loop.source = &source;
    loop.rows = rows.data();
    loop.end = count;
  }
  if (const auto position = loop.source->screened) {
    const Pattern& check = plan_->query.atoms[loop.source->checks[0]];
    loop.screen = check.index->screen(check.key(values_), *position);
  }
}

/// A loop with fewer candidates than parts gives each candidate several parts, which divide the loops inside it.
void Join::restrict(std::size_t depth, Slice slice) {
  Loop& loop = loops_[depth];
  const std::uint64_t count = loop.end;
  loop.at = slice.part * count / slice.parts;
  if (count >= slice.parts || count == 0) {
    loop.end = (slice.part + 1) * count / slice.parts;
    return;
  }
  const auto first_part = [&](std::uint64_t candidate) { return (candidate * slice.parts + count - 1) / count; };
  loop.inner = {slice.part - first_part(loop.at), first_part(loop.at + 1) - first_part(loop.at)};
  const bool taken = depth + 1 == loops_.size() && loop.inner.part > 0;
  loop.end = taken ? loop.at : loop.at + 1;
}

/// Skips the candidates that the screen rules out. Returns whether any is left.
inline bool Join::advance(Loop& loop) const {
  if (loop.screen.marks != nullptr) {
    const data::Table& table = plan_->query.atoms[loop.source->atom].relation->table();
    const std::uint32_t position = loop.source->binds[0].position;
    std::uint32_t at = loop.at;
    while (at < loop.end && !loop.screen.admits(table[loop.row(at)][position])) ++at;
    loop.at = at;
  }
  return loop.at < loop.end;
}

inline bool Join::bind(const Source& source, std::uint32_t row) {
  const Pattern& pattern = plan_->query.atoms[source.atom];
  const auto arguments = pattern.relation->table()[row];
  Constant* const values = values_.data();
  for (const auto [position, slot] : source.binds) values[slot] = arguments[position];
  for (const auto [position, slot] : source.repeats) {
    if (values[slot] != arguments[position]) return false;
  }
  // The rows of one sum are one substitution, and the first speaks for them.
  return pattern.summed == 0 || pattern.index->first(pattern.key(values_)) == row;
}

inline bool Join::admit(const Pattern& pattern, std::uint32_t row, Verdict& verdict) const {
  if (row == kAbsent) {
    verdict.missing |= pattern.open;
    return pattern.optional && !(pattern.open && plan_->options.skip_missing_targets);
  }
  // Targets come first in a relation, so a sum has one exactly if its first row is one.
  verdict.target |= row < pattern.targets;
  if (row < pattern.unknowns || plan_->query.linear != nullptr) return true;
  const double value = pattern.observed[row];
  const double truth = pattern.optional ? value : 1 - value;
  verdict.slack -= truth;
  return truth < 1 - kNearlyTrue;
}

inline bool Join::accept(const Step& step, const Source& source, std::uint32_t row, Verdict& verdict) {
  const Query& query = plan_->query;
  if (source.atom != kAbsent && !bind(source, row)) return false;
  for (const Test& test : step.tests) {
    if (!query.passes(test, values_)) return false;
  }
  for (const std::uint32_t atom : source.checks) {
    const Pattern& pattern = query.atoms[atom];
    const std::uint32_t match = atom == source.atom ? row : pattern.index->first(pattern.key(values_));
    if (!admit(pattern, match, verdict)) return false;
    matches_[atom] = match;
  }
  if (verdict.missing) return true;
  return !(step.drop_satisfied && verdict.slack <= 0) && !(step.drop_constant && !verdict.target);
}

[[gnu::flatten]] bool Join::next() {
  while (true) {
    Loop& loop = loops_[depth_];
    const Step& step = plan_->steps[depth_];
    Verdict verdict;
    bool found = false;
    while (!found && advance(loop)) {
      verdict = loop.verdict;
      found = accept(step, *loop.source, loop.row(loop.at++), verdict);
    }
    if (!found) {
      if (depth_ == 0) return false;
      --depth_;
    } else if (depth_ + 1 == loops_.size()) {
      missing_ = verdict.missing;
      return true;
    } else {
      open(++depth_, verdict);
      if (loop.inner.parts > 1) restrict(depth_, loop.inner);
    }
  }
}

Join::Sample Join::sample(Random& random) {
  Sample sample;
  Verdict verdict;
  double paths = 1;
  for (std::size_t depth = 0; depth < loops_.size(); ++depth) {
    if (depth > 0) open(depth, verdict);
    const Loop& loop = loops_[depth];
    if (loop.end == 0) return sample;
    paths *= loop.end;
    sample.candidates += paths;
    const std::uint32_t candidate = loop.end == 1 ? 0 : random.below(loop.end);
    if (!accept(plan_->steps[depth], *loop.source, loop.row(candidate), verdict)) return sample;
  }
  missing_ = verdict.missing;
  sample.substitutions = paths;
  return sample;
}

}  // namespace deephinge::ground
