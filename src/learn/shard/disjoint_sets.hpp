#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace deephinge::learn {

/// Union-find, in which a set is known by its least member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  std::size_t find(std::size_t item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }
  void join(std::size_t one, std::size_t other) {
    const std::size_t first = find(one);
    const std::size_t second = find(other);
    parent_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<std::size_t> parent_;
};

}  // namespace deephinge::learn
