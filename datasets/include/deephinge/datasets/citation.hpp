// Cora and Citeseer: papers with their words and topics, and the citations between them.
#pragma once

#include <filesystem>
#include <set>

#include "deephinge/base/error.hpp"
#include "deephinge/data/features.hpp"
#include "deephinge/data/symbols.hpp"

namespace deephinge::datasets {

/// Papers are numbered in the order of their file.
struct Citations {
  data::Symbols symbols;
  std::vector<data::Constant> ids;
  data::Features words;                  ///< Sparse: 1 where a paper has a word.
  std::vector<std::string> topic_names;  ///< Sorted; a topic is a position among them.
  std::vector<std::size_t> topics;
  std::set<std::pair<std::size_t, std::size_t>> links;  ///< Each pair once, with the smaller number first.
};

/// Reads NAME.content and NAME.cites, gzipped or not, from a folder or from NAME in it. The papers must have `topics`
/// topics. Citations of a paper by itself are dropped, and so, with a warning, are those of papers that are not listed.
Citations read_citations(const std::filesystem::path& folder, const std::string& name, std::size_t topics,
                         const Warn& warn);

struct CitationCounts {
  std::size_t train = 0;
  std::size_t validation = 0;
  std::size_t test = 0;
};

/// Draws 5% of the papers for training, 5% for validation and up to 1,000 for testing. Every split has the whole graph
/// as its one example, and the truth of its own papers only.
CitationCounts prepare_citation(const Citations& citations, std::uint64_t seed, const std::filesystem::path& output);

}  // namespace deephinge::datasets
