// Hashes that are the same in every run and release, for fingerprints and checksums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace deephinge {

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed);

/// 128 bits: enough to stand for the bytes themselves.
using Digest = std::pair<std::uint64_t, std::uint64_t>;
Digest digest(std::span<const std::byte> bytes);

/// Of a contiguous range of numbers or characters. Pass one hash as the seed of the next to chain them.
template <class Range>
std::uint64_t hash_of(const Range& values, std::uint64_t seed = 0) {
  return hash_bytes(std::as_bytes(std::span(values)), seed);
}

}  // namespace deephinge
