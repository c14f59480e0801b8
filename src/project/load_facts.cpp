#include "deephinge/project/load_facts.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/types/span.h>
#include <tbb/parallel_for.h>

#include <exception>

#include "deephinge/data/table_file.hpp"

namespace deephinge::project {
namespace {

/// One listed file or row. What reading it gave is kept until its turn, so that messages come in the listed order.
struct Loading {
  PredicateId predicate{};
  const DataSource* source = nullptr;
  std::vector<data::TablePiece> pieces;
  std::vector<std::string> warnings;
  std::exception_ptr failure;
};

void read_listed_file(Loading& loading, const rules::Schema& schema) {
  const DataSource& source = *loading.source;
  if (source.path.empty()) return;
  try {
    require_file({source.path, source.where});
    loading.pieces = data::read_table(source.path, schema[loading.predicate],
                                      [&](const std::string& message) { loading.warnings.push_back(message); });
  } catch (const InputError&) {
    loading.failure = std::current_exception();
  }
}

void add_inline_row(const DataSource& source, const rules::Predicate& predicate, data::Table& table,
                    data::Symbols& symbols) {
  const std::vector<std::string_view> cells(source.cells.begin(), source.cells.end());
  if (const auto problem = data::add_row(cells, predicate, {}, table, symbols)) {
    throw InputError(source.where, "{}", *problem);
  }
}

}  // namespace

void require_distinct_truth(const rules::Predicate& predicate, const data::Table& truth, const data::Symbols& symbols,
                            const std::function<Location(std::size_t)>& locate_row) {
  absl::flat_hash_map<absl::Span<const data::Constant>, std::size_t> rows(truth.size());
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const auto [first, fresh] = rows.emplace(absl::MakeConstSpan(truth[row].data(), truth.arity), row);
    if (fresh) continue;
    throw InputError(locate_row(row), "the truth of {} is also given at {}; remove one of the rows",
                     data::atom_text(predicate.name, truth[row], symbols), locate_row(first->second).text());
  }
}

data::Facts load_facts(const Config& config, Phase phase, data::Symbols& symbols, const Warn& warn) {
  std::vector<Loading> loadings;
  for (std::size_t i = 0; i < config.predicates.size(); ++i) {
    for (const auto& source : config.predicates[i].sources) {
      if (source.seen_in(phase)) loadings.push_back({static_cast<PredicateId>(i), &source});
    }
  }
  tbb::parallel_for(std::size_t{0}, loadings.size(),
                    [&](std::size_t i) { read_listed_file(loadings[i], config.schema); });

  data::Facts facts(config.schema);
  for (auto& [predicate, source, pieces, warnings, failure] : loadings) {
    for (const auto& message : warnings) warn(message);
    if (failure) std::rethrow_exception(failure);
    data::Table& table = facts.at(predicate, source->partition);
    if (source->path.empty()) add_inline_row(*source, config.schema[predicate], table, symbols);
    data::append_pieces(std::move(pieces), table, symbols);
  }
  for (std::size_t i = 0; i < config.predicates.size(); ++i) {
    const auto predicate = static_cast<PredicateId>(i);
    require_distinct_truth(
        config.schema[predicate], facts.at(predicate, data::Partition::truth), symbols,
        [&](std::size_t row) { return locate(config, phase, predicate, data::Partition::truth, row); });
  }
  return facts;
}

Location locate(const Config& config, Phase phase, PredicateId predicate, data::Partition partition, std::size_t row) {
  for (const auto& source : config[predicate].sources) {
    if (source.partition != partition || !source.seen_in(phase)) continue;
    if (source.path.empty()) {
      if (row-- == 0) return source.where;
    } else if (const auto found = data::locate_row(source.path, config.schema[predicate], row)) {
      return *found;
    }
  }
  return config[predicate].where;
}

}  // namespace deephinge::project
