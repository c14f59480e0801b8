// A checkpoint: a trained model with the state of its training.
#include <algorithm>
#include <tuple>

#include "deephinge/base/hash.hpp"
#include "deephinge/neural/instruction_set.hpp"
#include "stored_parts.hpp"

namespace deephinge::project {
namespace {

using data::Hdf5File;

void require_identity(const Hdf5File& file, std::span<const std::string> stored, std::span<const std::string> wanted) {
  const auto name = [](const std::string& line) { return line.substr(0, line.find(" = ")); };
  // A line that only the newer release knows is a setting that the stored run could not have changed.
  for (const auto& line : stored) {
    const auto now = std::ranges::find(wanted, name(line), name);
    if (now != wanted.end() && *now == line) continue;
    throw InputError(
        "{0}: cannot resume a different run: it had '{1}', and this one has {2}; to begin anew from its "
        "parameters, leave out --resume and give -D start-from={0} with a new --output",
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

void save_checkpoint(const std::filesystem::path& path, const Project& project, std::span<const std::string> identity,
                     const learn::TrainingState& state) {
  auto file = start_model(path, project, state.parameters, project.overrides().options);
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
