// Model files as plain values: PSL's JSON and YAML configs, its older .psl and .data pair, and the sections that
// deephinge adds for networks and training. Options stay text here; settings give them their meaning.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"
#include "deephinge/neural/spec.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::project {

inline constexpr std::size_t kMaxModelBytes = 64 << 20;    ///< Of a model file or a rule file.
inline constexpr std::size_t kMaxModelValues = 4'000'000;  ///< Keys, scalars, lists and maps.
inline constexpr std::size_t kMaxModelNesting = 32;
inline constexpr std::size_t kMaxAliasBytes = 64 << 20;  ///< The memory of all that YAML's anchors and aliases copy.
inline constexpr std::size_t kMaxPredicates = 4096;

enum class Phase { learn, validation, infer };
inline constexpr std::array kPhases{Phase::learn, Phase::validation, Phase::infer};
const char* name(Phase phase);

struct Option {
  std::string value;
  Location where;
};
using Options = std::map<std::string, Option, std::less<>>;

/// A file that a model file names.
struct ListedFile {
  std::filesystem::path path;  ///< Already joined to the model file's folder.
  Location where;
};

/// A data file, or one row written in the model file.
struct DataSource {
  data::Partition partition = data::Partition::observations;
  std::optional<Phase> phase;      ///< Nothing for all phases.
  std::filesystem::path path;      ///< Already joined to the model file's folder. Empty for a row.
  std::vector<std::string> cells;  ///< The row: arguments and an optional value.
  Location where;

  bool seen_in(Phase current) const { return !phase || *phase == current; }
};

struct Evaluation {
  std::string evaluator;  ///< As written.
  Options options;
  bool primary = false;
  Location where;
};

/// What a model file says of a predicate beyond its entry in the schema.
struct PredicateConfig {
  Location where;
  std::vector<DataSource> sources;
  std::vector<Evaluation> evaluations;
  Options options;
  std::string network;  ///< Of a deep predicate: a key of Config::networks, or empty if NeuPSL's options stand for it.
  std::array<std::optional<ListedFile>, kPhases.size()> features;  ///< A file or a folder for each phase.
  bool features_may_end_in_label = false;                          ///< Whether they are NeuPSL's entity-data-map.
};

struct NetworkConfig {
  neural::NetworkSpec spec;
  std::optional<neural::Shape> input;  ///< Nothing if the features give the shape.
  std::optional<ListedFile> weights;
  Location where;
};

struct Block {
  std::vector<rules::Rule> rules;
  Options options;

  bool empty() const { return rules.empty() && options.empty(); }
};

/// All the text that a Config is made from, so that it can be stored and parsed again without the files.
struct ModelText {
  enum class Format { json, yaml, legacy };
  Format format = Format::yaml;
  std::filesystem::path file;  ///< Named in messages; relative paths start from its folder. It need not exist.
  std::string text;
  /// The texts of rule files, by their paths as written. One that is not here is read from disk and added.
  /// The legacy format has exactly one, and `text` is its data file.
  std::map<std::string, std::string> rule_files;
};

struct Config {
  ModelText source;
  rules::Schema schema;
  std::vector<PredicateConfig> predicates;  ///< In the schema's order.
  Block common;
  std::array<Block, kPhases.size()> phases;  ///< What each phase adds.
  std::map<std::string, NetworkConfig, std::less<>> networks;
  std::optional<Options> training;  ///< Nested names joined by dots. Nothing if there is no such section.
  Options inference;                ///< Likewise.

  const PredicateConfig& operator[](PredicateId id) const { return predicates[index(id)]; }
  const Block& operator[](Phase phase) const { return phases[index(phase)]; }

  /// The phase's own options, and the common ones that it does not replace.
  Options options_of(Phase phase) const;
  /// Whether the phase has a block that is not empty, or data of its own.
  bool mentions(Phase phase) const;
  /// Whether the phase runs, by `runtime.learn`, `runtime.validation` or `runtime.inference` if given, else if it is
  /// mentioned. Inference also runs if learning is not mentioned.
  bool runs(Phase phase) const;
};

/// Reads a JSON or YAML model file. `overrides` (from the command line) replace top-level options of the same name
/// before anything depends on them, as the default argument type does on `runtime.db.intids`.
Config read_config(const std::filesystem::path& path, const Warn& warn, const Options& overrides = {});

/// Reads the older pair of a rule file and a YAML data file.
Config read_legacy(const std::filesystem::path& model, const std::filesystem::path& data, const Warn& warn,
                   const Options& overrides = {});

Config parse_config(ModelText source, const Warn& warn, const Options& overrides = {});

/// Throws InputError, at the place that lists the file, unless it exists.
void require_file(const ListedFile& file);

/// Throws InputError for the first listed data or feature file that does not exist, of one phase or of all.
void require_listed_files(const Config& config, std::optional<Phase> only = {});

/// The value of an option that is true or false, or nothing if it is not given.
std::optional<bool> find_flag(const Options& options, std::string_view name);

}  // namespace deephinge::project
