#include "deephinge/project/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "deephinge/base/suggest.hpp"
#include "psl_options.hpp"
#include "table.hpp"

namespace deephinge::project {
namespace {

/// By its own name, with or without its section, or by PSL's.
const Setting* find_setting(std::string_view name) {
  const auto table = setting_table();
  const auto found = std::ranges::find_if(table, [&](const Setting& setting) {
    return !name.empty() && (name == setting.name || name == setting.psl_name ||
                             name == fmt::format("{}.{}", setting.section(), setting.name));
  });
  return found == table.end() ? nullptr : &*found;
}

std::string suggestion_for(std::string_view name) {
  std::vector known(options_read_elsewhere().begin(), options_read_elsewhere().end());
  known.insert(known.end(), {"runtime.learn.method", "gradientdescent.numsteps", "gradientdescent.runfulliterations"});
  for (const auto& setting : setting_table()) {
    known.insert(known.end(), {setting.name, fmt::format("{}.{}", setting.section(), setting.name)});
    if (!setting.psl_name.empty()) known.push_back(setting.psl_name);
  }
  return did_you_mean(name, known);
}

/// A name without its section, and the loss whose map it is in, if any.
struct ScopedName {
  std::string_view loss;
  std::string_view name;
};

ScopedName scoped(std::string_view name) {
  if (name.starts_with("training.")) name.remove_prefix(std::string_view("training.").size());
  const auto first = name.substr(0, name.find('.'));
  if (first == name || std::ranges::count(loss_names(), first) == 0) return {"", name};
  return {first, name.substr(first.size() + 1)};
}

/// The settings that an option sets, by their own names; or else its name.
std::set<std::string> targets_of(std::string_view name, const Option& option) {
  if (const auto* setting = find_setting(name)) return {setting->name};
  std::set<std::string> targets;
  if (const auto pairs = translate_psl_option(std::string(name), option)) {
    for (const auto& pair : *pairs) targets.insert(pair.first);
  }
  if (targets.empty()) targets.emplace(name);
  return targets;
}

bool replaces(const Options::value_type& newer, const Options::value_type& older) {
  const auto one = scoped(newer.first);
  const auto other = scoped(older.first);
  return (one.loss.empty() || one.loss == other.loss) &&
         std::ranges::includes(targets_of(one.name, newer.second), targets_of(other.name, older.second));
}

class Resolver {
 public:
  explicit Resolver(const Warn& warn) : warn_(warn) {}

  Settings settings;
  std::filesystem::path folder;  ///< That the paths of the next options start from.

  void assign(const Setting& setting, std::string_view name, const Option& option) {
    // Naming a loss ends a search that an earlier layer of options chose.
    if (setting.name == "loss") settings.search.kind = learn::SearchKind::none;
    if (setting.name == "start-from") settings.start_folder = folder;
    if (setting.binding.parse(settings, option.value)) return;
    throw InputError(option.where, "{} must be {}; found '{}'", name, setting.binding.accepts, option.value);
  }

  /// A name that begins with a loss counts only when that is `loss`, but is checked whatever the loss.
  void apply(std::string_view written, const Option& option, bool strict, std::string_view loss) {
    const auto [scope, name] = scoped(written);
    if (!scope.empty()) {
      Resolver unused(warn_);
      return (scope == loss ? *this : unused).apply(name, option, strict, loss);
    }
    if (const auto* setting = find_setting(name)) return assign(*setting, name, option);
    if (const auto pairs = translate_psl_option(std::string(name), option)) {
      for (const auto& [own_name, value] : *pairs) assign(*find_setting(own_name), name, {value, option.where});
    } else if (const auto fixed = fixed_psl_value(name)) {
      if (plain_name(option.value) == plain_name(*fixed)) return;
      warn_(
          fmt::format("{}: {} is always {} here, so '{}' is ignored", option.where.text(), name, *fixed, option.value));
    } else if (is_java_option(name) && std::ranges::count(options_read_elsewhere(), name) == 0) {
      warn_("options for PSL's databases, solvers and logging have no effect here");
    } else if (std::ranges::count(options_read_elsewhere(), name) == 0) {
      if (strict) throw InputError(option.where, "unknown setting '{}'{}", name, suggestion_for(name));
      warn_(fmt::format("{}: unknown option '{}' is ignored{}", option.where.text(), name, suggestion_for(name)));
    }
  }

  /// General names first, then PSL's switches, which can turn a value off, and then the names of one loss.
  void apply_all(const Options& options, bool strict, std::string_view loss) {
    const auto turn_of = [&](const std::string& name) {
      if (!loss.empty() && name.find(std::string(loss) + '.') != std::string::npos) return 2;
      return name == "gradientdescent.movementbreak" || name == "gradientdescent.clipweightgradient" ? 1 : 0;
    };
    for (const int turn : {0, 1, 2}) {
      for (const auto& [name, option] : options) {
        if (turn_of(name) == turn) apply(name, option, strict, loss);
      }
    }
  }

 private:
  const Warn& warn_;
};

Settings resolve_for_loss(const Config& config, Phase phase, const Overrides& overrides, std::string_view loss,
                          const Warn& warn) {
  Resolver resolver(warn);
  for (const auto& setting : setting_table()) {
    if (!config.training && !setting.psl_default.empty()) resolver.assign(setting, setting.name, {setting.psl_default});
  }
  resolver.folder = config.source.file.parent_path();
  Options own = config.common.options;
  std::erase_if(own, [&](const auto& entry) { return overrides.options.contains(entry.first); });
  resolver.apply_all(own, false, loss);
  resolver.apply_all(config[phase].options, false, loss);
  resolver.apply_all(config.training.value_or(Options()), true, loss);
  resolver.apply_all(config.inference, true, loss);
  resolver.folder.clear();
  Options asked = overrides.options;
  std::erase_if(asked, [&](const auto& entry) { return config[phase].options.contains(entry.first); });
  resolver.apply_all(asked, overrides.strict, loss);
  return resolver.settings;
}

}  // namespace

double Settings::weight_unit(std::span<const double> weights) const {
  const double largest = weights.empty() ? 0 : std::ranges::max(weights);
  return normalise && largest > 0 ? largest : 1;
}

Overrides on_top_of(const Overrides& asked, const Options& earlier) {
  const Warn quiet = [](const std::string&) {};
  Resolver(quiet).apply_all(asked.options, asked.strict, "");
  Overrides all{asked.options, false};
  for (const auto& older : earlier) {
    if (std::ranges::none_of(asked.options, [&](const auto& newer) { return replaces(newer, older); })) {
      all.options.insert(older);
    }
  }
  return all;
}

Settings resolve_settings(const Config& config, Phase phase, const Overrides& overrides, const Warn& warn) {
  const auto loss = resolve_for_loss(config, phase, overrides, "", [](const std::string&) {}).training.loss;
  return resolve_for_loss(config, phase, overrides, loss_names()[index(loss)], warn);
}

std::vector<std::string> describe_training(const Settings& settings) {
  std::vector<std::string> lines;
  for (const auto& setting : setting_table()) {
    if (setting.kind == Setting::Kind::training) {
      lines.push_back(setting.name + " = " + setting.binding.format(settings));
    }
  }
  return lines;
}

std::string settings_reference() {
  std::string text;
  std::string_view section;
  const auto code = [](const std::string& word) { return word.empty() ? word : '`' + word + '`'; };
  for (const auto& setting : setting_table()) {
    if (std::exchange(section, setting.section()) != setting.section()) {
      text += fmt::format(
          "\n## `{}`\n\n| Setting | Default | Meaning | Accepts | PSL's name |\n|---|---|---|---|---|\n", section);
    }
    text += fmt::format("| `{}` | {}{} | {} | {} | {} |\n", setting.name, code(setting.binding.format({})),
                        setting.psl_default.empty() ? "" : fmt::format(" (PSL: `{}`)", setting.psl_default),
                        setting.meaning, setting.binding.accepts, code(setting.psl_name));
  }
  return text;
}

}  // namespace deephinge::project
