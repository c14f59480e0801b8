// Finds the domains in which no constant is used by two examples.
#pragma once

#include <algorithm>
#include <vector>

#include "deephinge/data/symbols.hpp"
#include "deephinge/mpi/group.hpp"

namespace deephinge::learn {

class PrivacyCheck {
 public:
  explicit PrivacyCheck(std::size_t domains) : used_(domains), repeated_(domains) {}

  /// Once for each example that uses the constant.
  void add(std::size_t domain, data::Constant constant) {
    if (repeated_[domain] != 0) return;
    used_[domain].push_back(constant);
    // A domain such as the digits shows itself early, and then costs no more memory.
    if (used_[domain].size() == kEarlyLook) look(domain);
  }

  /// Collective.
  std::vector<bool> private_domains(mpi::Group& group) {
    group.sum(repeated_);
    for (std::size_t domain = 0; domain < used_.size(); ++domain) {
      if (repeated_[domain] != 0) continue;
      used_[domain] = group.gather(std::move(used_[domain]));
      look(domain);
      used_[domain] = {};
    }
    group.sum(repeated_);
    std::vector<bool> result(repeated_.size());
    std::transform(repeated_.begin(), repeated_.end(), result.begin(), [](auto count) { return count == 0; });
    return result;
  }

 private:
  static constexpr std::size_t kEarlyLook = 4096;

  void look(std::size_t domain) {
    std::ranges::sort(used_[domain]);
    if (std::ranges::adjacent_find(used_[domain]) != used_[domain].end()) repeated_[domain] = 1;
  }

  std::vector<std::vector<data::Constant>> used_;
  std::vector<std::int64_t> repeated_;
};

}  // namespace deephinge::learn
