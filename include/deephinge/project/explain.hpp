// Why an atom has its value: the ground rules that push it up and down in the MAP state.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "deephinge/project/commands.hpp"

namespace deephinge::project {

struct AtomValue {
  enum class Origin { observed, inferred, predicted };
  std::string text;  ///< Knows('a', 'b')
  double value = 0;
  Origin origin = Origin::observed;
};

/// "observed", "inferred" or "predicted".
const char* name(AtomValue::Origin origin);

/// One ground rule that acts on the atom.
struct Push {
  /// The rule's dual value times the atom's coefficient: how fast its cost falls as the atom moves this way. Above 0.
  double force = 0;
  std::string ground_rule;       ///< Without weight or power.
  std::optional<double> weight;  ///< As inference used it. Nothing for a hard rule.
  bool squared = false;
  Location where;                ///< Of the rule.
  std::vector<AtomValue> atoms;  ///< Empty for a rule over the deep atoms of several examples.
};

/// The ground rules that push one way.
struct Pushes {
  std::size_t count = 0;
  double force = 0;             ///< Of all of them.
  std::vector<Push> strongest;  ///< In falling order of force.
};

/// The two forces are equal for an inferred atom that lies strictly between 0 and 1. A network's atom does not move in
/// inference, and their difference is what training would send to the network.
struct Explanation {
  AtomValue atom;
  std::optional<double> decoded;  ///< The value that is written, if decoding changed it.
  Pushes up;
  Pushes down;
  std::size_t idle = 0;  ///< Ground rules of the atom that could be violated, but exert no force.
};

struct ExplainOptions {
  data::Split split = data::Split::test;
  std::size_t most = 10;  ///< Ground rules to list each way.
};

/// Infers on this rank alone, with the written weights if nothing is `trained`. The atom's arguments may go without
/// quotes. Throws InputError, with a suggestion, for an atom that the split lacks.
Explanation explain(const Project& project, const std::optional<learn::Parameters>& trained, std::string_view atom,
                    const ExplainOptions& options, const Context& context);

/// The same for a model file or an output folder. A folder gives the model, data, split and settings of its run, and
/// InputError is thrown unless they still lead to the results that it holds.
Explanation explain(ModelRequest model, std::string_view atom, ExplainOptions options, const Context& context);

std::string explanation_text(const Explanation& explanation);

}  // namespace deephinge::project
