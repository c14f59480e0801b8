// The table of settings, and the reading of one value.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/project/settings.hpp"

namespace deephinge::project {

/// Reads and writes one member of Settings as text.
struct Binding {
  std::string accepts;  ///< For people: "a number from 0 to 1".
  std::function<bool(Settings&, std::string_view)> parse;
  std::function<std::string(const Settings&)> format;
};

struct Setting {
  enum class Kind {
    training,   ///< In the training section, and bears on the result.
    saving,     ///< In the training section, but a resumed run may change it.
    inference,  ///< In the inference section.
  };
  Kind kind;
  std::string name;
  Binding binding;
  std::string meaning;
  std::string psl_name;     ///< The option of PSL that means the same, if any.
  std::string psl_default;  ///< The value where a model has no training section, if that differs.

  std::string_view section() const { return kind == Kind::inference ? "inference" : "training"; }
};

std::span<const Setting> setting_table();

/// The names of the losses, in the order of learn::LossKind.
std::span<const std::string> loss_names();

/// Likewise for learn::SearchKind.
std::span<const std::string> search_names();

/// A Java class name without its package, in lower case and without hyphens, so that PSL's spelling equals ours.
std::string plain_name(std::string_view name);

}  // namespace deephinge::project
