#include "deephinge/project/config.hpp"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <cctype>

#include "deephinge/base/file.hpp"
#include "sections.hpp"

namespace deephinge::project {
namespace {

void require_within_limit(std::size_t bytes, const std::filesystem::path& path) {
  if (bytes > kMaxModelBytes) {
    throw InputError("{}: a model file has at most {} MiB; move its rows to data files", path.string(),
                     kMaxModelBytes >> 20);
  }
}

void read_sections(const Value& root, Config& config, const Warn& warn) {
  root.allow_keys(
      {"rules", "predicates", "options", "learn", "validation", "infer", "networks", "training", "inference"});
  // Merging keeps what is already there, the overrides.
  config.common.options.merge(read_options(root.find("options")));
  if (const Value* networks = root.find("networks")) read_networks(*networks, config);
  read_predicates(root.require("predicates"), config);
  if (const Value* rules = root.find("rules")) config.common.rules = read_rules(*rules, config, warn);
  for (const Phase phase : kPhases) {
    const Value* section = root.find(name(phase));
    if (section == nullptr) continue;
    section->allow_keys({"rules", "options"});
    Block& block = config.phases[index(phase)];
    block.options = read_options(section->find("options"));
    if (const Value* rules = section->find("rules")) block.rules = read_rules(*rules, config, warn);
  }
  if (std::ranges::count(root.items, "training", &Value::key) > 0) {
    config.training = read_options(root.find("training"));
  }
  config.inference = read_options(root.find("inference"));
}

ModelText::Format format_of(const std::filesystem::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  if (extension == ".json") return ModelText::Format::json;
  if (extension == ".yaml" || extension == ".yml") return ModelText::Format::yaml;
  if (extension == ".psl" || extension == ".data") {
    throw InputError("{}: give PSL's older pair of files as --model X.psl --data X.data", path.string());
  }
  if (!std::filesystem::exists(path)) throw InputError("{}: there is no such model file or folder", path.string());
  throw InputError("{}: a model file's name ends in .json, .yaml or .yml", path.string());
}

}  // namespace

const char* name(Phase phase) {
  constexpr std::array kNames{"learn", "validation", "infer"};
  return kNames[index(phase)];
}

Options Config::options_of(Phase phase) const {
  auto options = (*this)[phase].options;
  options.insert(common.options.begin(), common.options.end());
  return options;
}

bool Config::mentions(Phase phase) const {
  const auto has_own_data = [&](const PredicateConfig& predicate) {
    return std::ranges::any_of(predicate.sources, [&](const DataSource& listed) { return listed.phase == phase; });
  };
  return !(*this)[phase].empty() || std::ranges::any_of(predicates, has_own_data);
}

bool Config::runs(Phase phase) const {
  constexpr std::array kSwitches{"runtime.learn", "runtime.validation", "runtime.inference"};
  return find_flag(common.options, kSwitches[index(phase)])
      .value_or(mentions(phase) || (phase == Phase::infer && !mentions(Phase::learn)));
}

std::string read_model_file(const std::filesystem::path& path) {
  std::error_code no_size;
  if (const auto bytes = std::filesystem::file_size(path, no_size); !no_size) require_within_limit(bytes, path);
  return read_file(path);
}

Config parse_config(ModelText source, const Warn& warn, const Options& overrides) {
  require_within_limit(source.text.size(), source.file);
  Config config{.source = std::move(source), .common = {.options = overrides}};
  const std::string file = config.source.file.string();
  const std::string_view text = rules::utf8_text(config.source.text, file);
  rules::Places places(text, {file});
  const auto format = config.source.format;
  const Value root =
      format == ModelText::Format::json ? parse_json(text, places, warn) : parse_yaml(text, places, warn);
  if (format == ModelText::Format::legacy) {
    read_legacy_sections(root, config, warn);
  } else {
    read_sections(root, config, warn);
  }
  return config;
}

Config read_config(const std::filesystem::path& path, const Warn& warn, const Options& overrides) {
  return parse_config({format_of(path), path, read_model_file(path)}, warn, overrides);
}

Config read_legacy(const std::filesystem::path& model, const std::filesystem::path& data, const Warn& warn,
                   const Options& overrides) {
  return parse_config(
      {ModelText::Format::legacy, data, read_model_file(data), {{model.string(), read_model_file(model)}}}, warn,
      overrides);
}

void require_file(const ListedFile& file) {
  std::error_code error;
  const auto status = std::filesystem::status(file.path, error);
  if (std::filesystem::is_directory(status)) {
    throw InputError(file.where, "{} is a folder, not a file", file.path.string());
  }
  if (error) {
    throw InputError(file.where, "cannot read {}: {}; relative paths start from this file's folder", file.path.string(),
                     error.message());
  }
}

void require_listed_files(const Config& config, std::optional<Phase> only) {
  for (const auto& predicate : config.predicates) {
    for (const auto& source : predicate.sources) {
      if (!source.path.empty() && (!only || source.seen_in(*only))) require_file({source.path, source.where});
    }
    for (const auto phase : kPhases) {
      if (only && phase != *only) continue;
      const auto& features = predicate.features[index(phase)];
      if (std::error_code absent; features && !std::filesystem::is_directory(features->path, absent)) {
        require_file(*features);
      }
    }
  }
}

}  // namespace deephinge::project
