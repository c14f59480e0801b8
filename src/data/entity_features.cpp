#include "entity_features.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/types/span.h>

#include <algorithm>
#include <cmath>

namespace deephinge::data {
namespace {

void require_finite(const EntityFeatures& entities, const rules::Predicate& predicate, const Symbols& symbols) {
  const Features& features = entities.features;
  const auto bad = std::ranges::find_if(features.values, [](float value) { return !std::isfinite(value); });
  if (bad == features.values.end()) return;
  const std::size_t place = bad - features.values.begin();
  const bool sparse = features.storage == Features::Storage::sparse;
  const std::size_t row = sparse ? std::ranges::upper_bound(features.starts, place) - features.starts.begin() - 1
                                 : place / features.width();
  throw InputError("{}: feature {} of {}'s entity {} is {}; features must be finite 32-bit floats", entities.origin,
                   sparse ? features.columns[place] : place % features.width(), predicate.name,
                   entity_text(entities.ids[row], symbols), *bad);
}

}  // namespace

rules::Predicate entity_predicate(const rules::Predicate& deep) {
  return {deep.name, {deep.types.begin(), deep.types.end() - 1}};
}

void require_single_id(const std::filesystem::path& path, const rules::Predicate& predicate, std::string_view id) {
  if (predicate.arity() == 2) return;
  throw InputError("{}: an entity of {} has {} arguments, but {} is only one; give the features as a table",
                   path.string(), predicate.name, predicate.arity() - 1, id);
}

Table row_numbers(std::size_t rows) {
  Table ids{.arity = 1, .arguments = std::vector<Constant>(rows), .values = std::vector<double>(rows)};
  for (std::size_t row = 0; row < rows; ++row) ids.arguments[row] = static_cast<Constant>(row);
  return ids;
}

std::string entity_text(std::span<const Constant> id, const Symbols& symbols) {
  const std::string text = atom_text("", id, symbols);
  return id.size() == 1 ? text.substr(1, text.size() - 2) : text;
}

void require_sound(const EntityFeatures& entities, const rules::Predicate& predicate, const Symbols& symbols) {
  const auto& [ids, features, origin] = entities;
  if (features.shape.empty() || features.shape.size() > 3 || features.width() == 0 ||
      features.width() > kMaxFeatureWidth) {
    throw InputError("{}: each entity of {} needs from 1 to {} features, on at most 3 axes", origin, predicate.name,
                     kMaxFeatureWidth);
  }
  if (ids.arity + 1 != predicate.arity() || ids.size() != features.rows()) {
    throw InputError("{}: {} has {} rows of features, so it needs {} x {} ids; found {} x {}", origin, predicate.name,
                     features.rows(), features.rows(), predicate.arity() - 1, ids.size(), ids.arity);
  }
  absl::flat_hash_set<absl::Span<const Constant>> seen(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (seen.emplace(ids[row].data(), ids.arity).second) continue;
    throw InputError("{}: {}'s entity {} has features twice; each needs an id of its own", origin, predicate.name,
                     entity_text(ids[row], symbols));
  }
  require_finite(entities, predicate, symbols);
}

}  // namespace deephinge::data
