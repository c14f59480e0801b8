#include "deephinge/project/stored_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stored_parts.hpp"

namespace deephinge::project {
namespace {

using data::Hdf5File;

const std::vector<std::string> kTextFormats{"json", "yaml", "legacy"};

std::string tensor_path(const std::string& group, const learn::NamedNetwork& named, const neural::Tensor& tensor) {
  return fmt::format("{}/networks/{}/{}", group, named.name, tensor.name);
}

void read_network(const Hdf5File& file, const std::string& group, const learn::NamedNetwork& named,
                  std::span<float> values) {
  for (const auto& tensor : named.network->tensors()) {
    const auto path = tensor_path(group, named, tensor);
    const auto found = file.has(path) ? file.extent(path) : data::Extent();
    if (found != (tensor.shape.empty() ? data::Extent{1} : tensor.shape)) {
      throw InputError("{}: the network '{}' needs {} of shape [{}], but the file has [{}]", file.path().string(),
                       named.name, tensor.name, fmt::join(tensor.shape, ", "), fmt::join(found, ", "));
    }
    neural::import_tensor(tensor, file.read<float>(path), named.part(values));
  }
}

template <class Map, class Value>
void write_map(Hdf5File& file, const std::string& group, const Map& map, Value value) {
  std::vector<std::string> keys;
  std::vector<std::string> values;
  for (const auto& [key, entry] : map) {
    keys.push_back(key);
    values.push_back(std::invoke(value, entry));
  }
  file.write_texts(group + "/keys", keys);
  file.write_texts(group + "/values", values);
}

std::map<std::string, std::string> read_map(const Hdf5File& file, const std::string& group) {
  const auto keys = file.read_texts(group + "/keys");
  auto values = file.read_texts(group + "/values");
  values.resize(keys.size());
  std::map<std::string, std::string> map;
  for (std::size_t i = 0; i < keys.size(); ++i) map[keys[i]] = values[i];
  return map;
}

std::string shape_path(const rules::Predicate& predicate) { return "/model/feature_shapes/" + predicate.name; }

void write_feature_shapes(Hdf5File& file, const Project& project) {
  for (const auto id : project.schema().ids()) {
    if (!project.schema()[id].deep()) continue;
    const auto* split =
        std::ranges::find_if(data::kSplits, [&](auto one) { return project.source().has_features(one, id); });
    if (split != data::kSplits.end()) {
      file.append(shape_path(project.schema()[id]), project.source().features(*split, id, {}).shape);
    }
  }
}

}  // namespace

void write_networks(Hdf5File& file, const std::string& group, const Project& project, std::span<const float> values) {
  if (values.empty()) return;
  for (const auto& named : project.networks().all()) {
    for (const auto& tensor : named.network->tensors()) {
      file.append(tensor_path(group, named, tensor), neural::export_tensor(tensor, named.part(values)),
                  data::Extent(tensor.shape.begin() + (tensor.shape.empty() ? 0 : 1), tensor.shape.end()));
    }
  }
}

std::vector<float> read_networks(const Hdf5File& file, const std::string& group, const Project& project) {
  std::vector<float> values(project.networks().parameter_count());
  for (const auto& named : project.networks().all()) read_network(file, group, named, values);
  return values;
}

void write_parameters(Hdf5File& file, const std::string& group, const Project& project,
                      const learn::Parameters& parameters) {
  file.append(group + "/weights", parameters.weights);
  write_networks(file, group, project, parameters.network);
}

learn::Parameters read_parameters(const Hdf5File& file, const std::string& group, const Project& project) {
  learn::Parameters parameters{file.read<double>(group + "/weights"), read_networks(file, group, project)};
  if (parameters.weights.size() != project.rules(Phase::learn).size() ||
      !std::ranges::all_of(parameters.weights, [](double weight) { return std::isfinite(weight); })) {
    throw InputError("{}: {}/weights does not fit the model's rules", file.path().string(), group);
  }
  return parameters;
}

Hdf5File start_model(const std::filesystem::path& path, const Project& project, const learn::Parameters& parameters,
                     const Options& overrides) {
  auto file = Hdf5File::create(path, kModelFormat, kModelVersion);
  const auto& source = project.config().source;
  const auto whole = [](const std::filesystem::path& name) {
    return name.empty() ? "" : std::filesystem::absolute(name).string();
  };
  file.write_text("/model/format", kTextFormats[index(source.format)]);
  file.write_text("/model/file", whole(source.file));
  file.write_text("/model/text", source.text);
  file.write_text("/model/dataset", whole(project.dataset()));
  write_map(file, "/model/rule_files", source.rule_files, std::identity());
  write_map(file, "/model/overrides", overrides, &Option::value);
  write_feature_shapes(file, project);
  std::vector<std::string> texts;
  std::ranges::transform(project.rules(Phase::learn), std::back_inserter(texts), &rules::Rule::text);
  file.write_texts("/rules", texts);
  write_parameters(file, "", project, parameters);
  return file;
}

Hdf5File open_stored(const std::filesystem::path& path) {
  const auto file = std::filesystem::is_directory(path) ? path / kModelFile : path;
  if (std::filesystem::exists(file) || path.extension() == ".h5") {
    return Hdf5File::open(file, kModelFormat, kModelVersion);
  }
  const auto checkpoint = path / kCheckpointFile;
  throw InputError("{}: there is no trained model here; {}", path.string(),
                   std::filesystem::exists(checkpoint) ? "finish the run with --resume, or give " + checkpoint.string()
                                                       : "give the folder of a finished run");
}

void save_model(const std::filesystem::path& path, const Project& project, const learn::Parameters& parameters,
                const std::optional<Options>& overrides) {
  start_model(path, project, parameters, overrides.value_or(project.overrides().options)).commit();
}

Recipe load_recipe(const std::filesystem::path& path) {
  const auto file = open_stored(path);
  const auto format = std::ranges::find(kTextFormats, file.read_text("/model/format"));
  if (format == kTextFormats.end()) throw InputError("{}: /model/format is unknown", file.path().string());
  Recipe recipe{.text = {static_cast<ModelText::Format>(format - kTextFormats.begin()), file.read_text("/model/file"),
                         file.read_text("/model/text"), read_map(file, "/model/rule_files")},
                .dataset = file.read_text("/model/dataset")};
  for (const auto& [name, value] : read_map(file, "/model/overrides")) recipe.overrides[name] = {value, {file.path()}};
  return recipe;
}

std::map<PredicateId, std::vector<std::size_t>> load_feature_shapes(const std::filesystem::path& path,
                                                                    const rules::Schema& schema) {
  const auto file = open_stored(path);
  std::map<PredicateId, std::vector<std::size_t>> shapes;
  for (const auto id : schema.ids()) {
    if (file.has(shape_path(schema[id]))) shapes[id] = file.read<std::size_t>(shape_path(schema[id]));
  }
  return shapes;
}

learn::Parameters load_parameters(const std::filesystem::path& path, const Project& project) {
  return read_parameters(open_stored(path), "", project);
}

std::vector<std::string> stored_networks(const std::filesystem::path& path) {
  return open_stored(path).list("/networks");
}

bool adopt_weights(const std::filesystem::path& path, std::span<const rules::Rule> rules, std::span<double> weights) {
  const auto file = open_stored(path);
  auto texts = file.read_texts("/rules");
  const auto stored = file.read<double>("/weights");
  texts.resize(stored.size());
  bool adopted = false;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    const auto found = std::ranges::find(texts, rules[rule].text);
    if (found == texts.end() || !rules[rule].weight) continue;
    weights[rule] = stored[found - texts.begin()];
    adopted = true;
  }
  return adopted;
}

void adopt_parameters(const std::filesystem::path& path, const Project& project, learn::Parameters& parameters) {
  bool adopted = adopt_weights(path, project.rules(Phase::learn), parameters.weights);
  const auto file = open_stored(path);
  for (const auto& named : project.networks().all()) {
    if (!file.has("/networks/" + named.name)) continue;
    read_network(file, "", named, parameters.network);
    adopted = true;
  }
  if (!adopted) {
    throw InputError("{}: it has none of this model's weighted rules or networks to start from", file.path().string());
  }
}

}  // namespace deephinge::project
