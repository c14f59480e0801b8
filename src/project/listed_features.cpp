#include "listed_features.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "deephinge/project/project.hpp"

namespace deephinge::project {
namespace {

/// All that decides what a file gives.
struct FeatureRequest {
  std::filesystem::path path;
  std::vector<rules::ArgumentType> types;
  std::optional<data::ImageSize> image_size;
  std::optional<std::size_t> unlabelled_width;

  bool operator==(const FeatureRequest&) const = default;
};

FeatureRequest request_for(const Config& config, PredicateId id, const ListedFile& file) {
  FeatureRequest request{file.path.lexically_normal(), config.schema[id].types};
  const auto network = config.networks.find(config[id].network);
  if (network == config.networks.end()) return request;
  const auto& input = network->second.input;
  if (config[id].features_may_end_in_label) {
    if (!input) {
      throw InputError(network->second.where,
                       "the last column of {}'s entity-data-map may be a label, which a network must not see; say how "
                       "many columns are features, as in input: 784",
                       config.schema[id].name);
    }
    request.unlabelled_width = input->size();
  } else if (input && (input->channels == 1 || input->channels == 3) && std::filesystem::is_directory(file.path)) {
    request.image_size = {input->channels, input->height, input->width};
  }
  return request;
}

data::EntityFeatures read_features(const FeatureRequest& request, const rules::Predicate& predicate,
                                   data::Symbols& symbols, const Warn& warn) {
  const auto& path = request.path;
  if (std::filesystem::is_directory(path)) {
    return data::read_image_folder(path, predicate, request.image_size, symbols, warn);
  }
  const std::string ending =
      absl::AsciiStrToLower((path.extension() == ".gz" ? path.stem() : path).extension().string());
  if (ending == ".npy" && !request.unlabelled_width) return data::read_feature_array(path, predicate);
  for (const auto* binary : {".npz", ".pt", ".pkl", ".h5", ".parquet", ".xlsx", ".zip", ".png", ".jpg", ".jpeg"}) {
    if (ending != binary) continue;
    throw InputError("{}: the features of {} must be a folder of images, a .npy array, or a CSV or TSV table",
                     path.string(), predicate.name);
  }
  return data::read_feature_table(path, predicate, request.unlabelled_width, symbols, warn);
}

}  // namespace

void add_listed_features(const Config& config, std::optional<Phase> only, GivenData& given, const Warn& warn) {
  using Read = std::pair<FeatureRequest, std::shared_ptr<const data::EntityFeatures>>;
  std::vector<Read> read;
  std::set<std::pair<const data::EntityFeatures*, std::size_t>> checked;
  for (const auto id : config.schema.ids()) {
    const auto& predicate = config.schema[id];
    const bool one_phase = only && (config[id].features[index(*only)] || given[split_of(*only)].features.contains(id));
    for (const auto phase : kPhases) {
      if (one_phase && phase != *only) continue;
      auto& features = given[split_of(phase)].features;
      if (const auto& file = config[id].features[index(phase)]; file && !features.contains(id)) {
        const auto request = request_for(config, id, *file);
        auto found = std::ranges::find(read, request, &Read::first);
        if (found == read.end()) {
          found = read.emplace(
              found, request,
              std::make_shared<data::EntityFeatures>(read_features(request, predicate, given.symbols, warn)));
        }
        features[id] = found->second;
      }
      if (features.contains(id) && checked.emplace(features[id].get(), predicate.arity()).second) {
        data::require_sound(*features[id], predicate, given.symbols);
      }
    }
  }
}

}  // namespace deephinge::project
