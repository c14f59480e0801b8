#include "deephinge/project/stored_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deephinge/base/hash.hpp"
#include "deephinge/data/hdf5.hpp"
#include "deephinge/neural/instruction_set.hpp"

namespace deephinge::project {
namespace {

using data::Hdf5File;

const std::vector<std::string> kTextFormats{"json", "yaml", "legacy"};

std::string tensor_path(const std::string& group, const learn::NamedNetwork& named, const neural::Tensor& tensor) {
  return fmt::format("{}/networks/{}/{}", group, named.name, tensor.name);
}

/// A flat vector of the networks' numbers, stored as PyTorch's tensors so that it outlives changes of layout.
void write_networks(Hdf5File& file, const std::string& group, const Project& project, std::span<const float> values) {
  if (values.empty()) return;
  for (const auto& named : project.networks().all()) {
    for (const auto& tensor : named.network->tensors()) {
      file.append(tensor_path(group, named, tensor), neural::export_tensor(tensor, named.part(values)),
                  data::Extent(tensor.shape.begin() + (tensor.shape.empty() ? 0 : 1), tensor.shape.end()));
    }
  }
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

Hdf5File start_model(const std::filesystem::path& path, const Project& project, const learn::Parameters& parameters) {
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
  write_map(file, "/model/overrides", project.overrides().options, &Option::value);
  write_feature_shapes(file, project);
  std::vector<std::string> texts;
  std::ranges::transform(project.rules(Phase::learn), std::back_inserter(texts), &rules::Rule::text);
  file.write_texts("/rules", texts);
  write_parameters(file, "", project, parameters);
  return file;
}

Hdf5File open_stored(const std::filesystem::path& path) {
  return Hdf5File::open(model_file(path), kModelFormat, kModelVersion);
}

void require_identity(const Hdf5File& file, std::span<const std::string> stored, std::span<const std::string> wanted) {
  const auto name = [](const std::string& line) { return line.substr(0, line.find(" = ")); };
  // A line that only the newer release knows is a setting that the stored run could not have changed.
  for (const auto& line : stored) {
    const auto now = std::ranges::find(wanted, name(line), name);
    if (now != wanted.end() && *now == line) continue;
    throw InputError(
        "{}: cannot resume a different run: it had '{}', and this one has {}; to begin anew from its "
        "parameters, leave out --resume and give -D start-from=RUN with a new --output",
        file.path().string(), line, now == wanted.end() ? "none" : "'" + *now + "'");
  }
}

/// The counters, in the order in which they are stored.
template <class State>
auto counters_of(State& state) {
  return std::tie(state.step, state.settled, state.best_merit, state.recent_loss, state.recent_examples, state.left_out,
                  state.counts.solves, state.counts.sweeps, state.counts.not_converged);
}

template <class Record>
auto fields_of(Record& record) {
  return std::tie(record.step, record.epoch, record.loss, record.training_score, record.validation_score);
}

/// All are exact as doubles.
template <class Tuple>
void pack(const Tuple& fields, std::vector<double>& numbers) {
  std::apply([&](const auto&... field) { (numbers.push_back(static_cast<double>(field)), ...); }, fields);
}

template <class Tuple>
const double* unpack(const Tuple& fields, const double* next) {
  std::apply([&](auto&... field) { ((field = static_cast<std::remove_reference_t<decltype(field)>>(*next++)), ...); },
             fields);
  return next;
}

constexpr std::size_t kRecordFields = std::tuple_size_v<decltype(fields_of(std::declval<learn::Record&>()))>;

/// Of the numbers that decide the rest of the run, whatever their layout in memory.
std::uint64_t checksum_of(const Hdf5File& file) {
  std::uint64_t checksum = hash_of(file.read<double>("/weights"), hash_of(file.read<double>("/training/counters")));
  for (const std::string group : {"", "/training/first_moment", "/training/second_moment"}) {
    for (const auto& network : file.list(group + "/networks")) {
      const auto path = fmt::format("{}/networks/{}", group, network);
      for (const auto& tensor : file.list(path)) {
        checksum = hash_of(file.read<float>(fmt::format("{}/{}", path, tensor)), checksum);
      }
    }
  }
  return checksum;
}

}  // namespace

std::filesystem::path model_file(const std::filesystem::path& path) {
  return std::filesystem::is_directory(path) ? path / kModelFile : path;
}

void save_model(const std::filesystem::path& path, const Project& project, const learn::Parameters& parameters) {
  start_model(path, project, parameters).commit();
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

void adopt_parameters(const std::filesystem::path& path, const Project& project, learn::Parameters& parameters) {
  const auto file = open_stored(path);
  auto texts = file.read_texts("/rules");
  const auto weights = file.read<double>("/weights");
  texts.resize(weights.size());
  bool adopted = false;
  const auto rules = project.rules(Phase::learn);
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    const auto found = std::ranges::find(texts, rules[rule].text);
    if (found == texts.end() || !rules[rule].weight) continue;
    parameters.weights[rule] = weights[found - texts.begin()];
    adopted = true;
  }
  for (const auto& named : project.networks().all()) {
    if (!file.has("/networks/" + named.name)) continue;
    read_network(file, "", named, parameters.network);
    adopted = true;
  }
  if (!adopted) {
    throw InputError("{}: it has none of this model's weighted rules or networks to start from", file.path().string());
  }
}

void save_checkpoint(const std::filesystem::path& path, const Project& project, std::span<const std::string> identity,
                     const learn::TrainingState& state) {
  auto file = start_model(path, project, state.parameters);
  file.write_texts("/training/identity", identity);
  file.append("/training/instruction_set", std::array{neural::instruction_set()});
  std::vector<double> numbers;
  pack(counters_of(state), numbers);
  file.append("/training/counters", numbers);
  write_networks(file, "/training/first_moment", project, state.first_moment);
  write_networks(file, "/training/second_moment", project, state.second_moment);
  if (state.best) write_parameters(file, "/training/best", project, *state.best);
  numbers.clear();
  for (const auto& record : state.history) {
    pack(fields_of(record), numbers);
    numbers.insert(numbers.end(), record.weights.begin(), record.weights.end());
  }
  file.append("/training/history", numbers, {kRecordFields + state.parameters.weights.size()});
  for (const auto& [example, warm] : state.warm) {
    file.append(fmt::format("/training/warm/{}/latent", example), warm.latent.state);
    file.append(fmt::format("/training/warm/{}/map", example), warm.map.state);
  }
  file.append("/training/checksum", std::array{checksum_of(file)});
  file.commit();
}

Checkpoint load_checkpoint(const std::filesystem::path& path, const Project& project,
                           std::span<const std::string> identity) {
  const auto file = open_stored(path);
  if (file.read<std::uint64_t>("/training/checksum") != std::vector{checksum_of(file)}) {
    throw InputError("{}: the checkpoint is damaged: its checksum does not match", path.string());
  }
  require_identity(file, file.read_texts("/training/identity"), identity);
  Checkpoint checkpoint{.state = {.parameters = read_parameters(file, "", project)}};
  auto& state = checkpoint.state;
  file.read("/training/instruction_set", 0, std::span(&checkpoint.instruction_set, 1));
  std::vector<double> counters(std::tuple_size_v<decltype(counters_of(state))>);
  file.read("/training/counters", 0, std::span(counters));
  unpack(counters_of(state), counters.data());
  if (file.has("/training/first_moment")) state.first_moment = read_networks(file, "/training/first_moment", project);
  if (file.has("/training/second_moment")) {
    state.second_moment = read_networks(file, "/training/second_moment", project);
  }
  if (file.has("/training/best")) state.best = read_parameters(file, "/training/best", project);

  const std::size_t rules = state.parameters.weights.size();
  std::vector<double> history(file.rows("/training/history") * (kRecordFields + rules));
  file.read("/training/history", 0, std::span(history));
  for (const double* next = history.data(); next != history.data() + history.size(); next += rules) {
    auto& record = state.history.emplace_back();
    next = unpack(fields_of(record), next);
    record.weights.assign(next, next + rules);
  }
  for (const auto& example : file.list("/training/warm")) {
    const auto group = "/training/warm/" + example;
    state.warm[std::stoul(example)] = {{file.read<double>(group + "/latent")}, {file.read<double>(group + "/map")}};
  }
  return checkpoint;
}

}  // namespace deephinge::project
