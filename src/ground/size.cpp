#include "size.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "deephinge/base/control_groups.hpp"
#include "deephinge/ground/ground.hpp"
#include "parallel.hpp"
#include "row.hpp"

namespace deephinge::ground {
namespace {

constexpr double kMaxCount = kAbsent;  ///< Of a program's rows, and of its terms.
constexpr double kSamples = 512;
/// Where the first samples leave it open whether the rule fits.
constexpr double kCarefulSamples = 65536;

std::string bytes_text(double bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

Estimate sample_join(const Plan& plan, double most_samples) {
  Join join(plan);
  RowMaker maker(plan, join);
  Random random(0);
  // Sampling should cost a small share of grounding, also where a few rows are very long.
  const double wanted = std::clamp(plan.most_substitutions / 32, 1.0, most_samples);
  double samples = 0;
  double terms_seen = 0;
  double squares = 0;
  Estimate sums;
  while (samples < wanted && (terms_seen < 1024 * most_samples || samples < 16)) {
    ++samples;
    const Join::Sample path = join.sample(random);
    sums.work += path.candidates;
    if (path.substitutions == 0 || maker.make() != Outcome::row) continue;
    const Size size = Size{1, static_cast<double>(maker.terms())} * path.substitutions;
    terms_seen += static_cast<double>(maker.terms());
    sums.likely = sums.likely + size;
    sums.work += size.terms;
    squares += size.bytes() * size.bytes();
  }
  // Four relative standard errors, taken generously: the mean is not subtracted from the squares.
  const double margin = squares > 0 ? std::min(1.0, 4 * std::sqrt(squares) / sums.likely.bytes()) : 0;
  const Size likely = sums.likely * (1 / samples);
  return {likely * (1 - margin), likely, likely * (1 + margin), sums.work / samples};
}

std::size_t control_group_limit() {
  std::size_t lowest = SIZE_MAX;
  for (const auto& folder : control_group_folders("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(folder / name) >> limit) lowest = std::min(lowest, limit);
    }
  }
  return lowest;
}

}  // namespace

std::size_t default_memory_limit() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(physical, control_group_limit()) / 2;
}

bool fits(const Size& size, std::size_t memory_limit) {
  return size.bytes() <= static_cast<double>(memory_limit) && size.rows < kMaxCount && size.terms < kMaxCount;
}

InputError too_large(const rules::Rule& rule, const char* how, const Size& own, const Size& total,
                     std::size_t memory_limit) {
  std::string problem = fmt::format("grounds to {} {:.3g} rows ({})", how, own.rows, bytes_text(own.bytes()));
  if (total.bytes() > 1.01 * own.bytes()) problem += fmt::format(", {} with the others", bytes_text(total.bytes()));
  if (total.bytes() > static_cast<double>(memory_limit)) {
    problem += fmt::format(", past the memory limit of {}; raise the limit, or",
                           bytes_text(static_cast<double>(memory_limit)));
  } else {
    problem += fmt::format(", past the {} rows or terms that a program can hold;", kAbsent - 1);
  }
  return rule_error(rule, problem + " narrow the rule with a predicate that lists the pairs worth considering");
}

Estimate estimate(const Plan& plan, std::size_t memory_limit) {
  if (most_work(plan) <= kTaskWork) {
    return {.high = Size{1, plan.most_terms} * plan.most_substitutions, .work = most_work(plan)};
  }
  const Estimate rough = sample_join(plan, kSamples);
  if (fits(rough.high, memory_limit) || !fits(rough.low, memory_limit)) return rough;
  return sample_join(plan, kCarefulSamples);
}

}  // namespace deephinge::ground
