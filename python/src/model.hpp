// A model file and what it has learned. Each call makes a project of it, with that call's data and settings.
#pragma once

#include <map>

#include "deephinge/project/explain.hpp"
#include "deephinge/project/stored_model.hpp"
#include "session.hpp"
#include "tables.hpp"

namespace deephinge::python {

using SettingTexts = std::map<std::string, std::string>;

/// The JSON of a model file, and the texts of the rule files that it names.
using Declaration = std::pair<std::string, std::map<std::string, std::string>>;

/// What one call adds to the model.
struct Call {
  Session session;
  SettingTexts settings;
  std::vector<GivenTables> tables;
  std::optional<std::filesystem::path> dataset;  ///< With neither this nor tables, the data is the model's own.
  std::vector<std::string> replaced;             ///< The declared networks for which `find_network` has adaptors.
  nb::object find_network;                       ///< See foreign_networks().
};

/// All its functions are called with the GIL, and release it.
class Model {
 public:
  /// With a declaration, the path only names it in messages. Otherwise the path is a model file, or a trained model,
  /// whose parameters are then loaded.
  Model(const std::filesystem::path& path, const std::optional<Declaration>& declared, const Call& call);

  const project::Config& config() const { return config_; }
  /// Of the learn phase.
  const std::vector<rules::Rule>& rules() const { return rules_; }
  /// One for each rule; 0 for a hard one.
  std::vector<double> weights() const;
  void set_weights(std::vector<double> weights);

  /// Needs no GIL. With `only`, no other phase's listed files are read.
  project::Project open(const Call& call, const project::Context& context,
                        std::optional<project::Phase> only = {}) const;

  /// Loads a split, and gives the rows of each predicate's observations, targets, truth and entities.
  std::vector<std::size_t> count_facts(const Call& call, data::Split split) const;
  /// The summary as JSON, and the history.
  std::pair<std::string, std::vector<learn::Record>> fit(const Call& call, const std::filesystem::path& checkpoint,
                                                         bool resume);
  /// The summary as JSON, and on the root a table for each predicate with targets.
  std::pair<std::string, nb::dict> predict(const Call& call, data::Split split) const;
  project::Explanation explain(const Call& call, const std::string& atom, const project::ExplainOptions& options) const;
  nb::dict state_dict(const Call& call, const std::string& network) const;
  void save(const Call& call, const std::filesystem::path& path) const;

 private:
  /// The networks' parameters, with the project that lays them out.
  struct Trained {
    project::Project project;
    std::vector<float> parameters;
  };

  project::Config parse(const Call& call, const project::Context& context) const;
  project::Overrides overrides(const Call& call) const;
  void load(const std::filesystem::path& path, const Call& call, const project::Context& context);
  void keep(project::Project project, learn::Parameters parameters);
  /// The model's parameters as they are now. Foreign networks are left holding the same.
  learn::Parameters parameters(const project::Project& project, mpi::Group& group, bool may_be_random) const;

  project::Recipe recipe_;
  project::Config config_;
  std::vector<rules::Rule> rules_;
  std::vector<double> first_weights_;           ///< As written, or of the run that it starts from.
  std::optional<std::vector<double>> weights_;  ///< Once they are learned or set. Guarded by the GIL.
  std::optional<Trained> trained_;
};

/// Throws InputError unless there is one weight for each rule, finite and not negative.
void require_weights(std::span<const rules::Rule> rules, std::span<const double> weights);

/// Throws InputError if the project's dataset lacks the split.
void require_split(const project::Project& project, data::Split split);

}  // namespace deephinge::python
