// The predicates section.
#include <algorithm>
#include <cctype>

#include "deephinge/base/suggest.hpp"
#include "sections.hpp"

namespace deephinge::project {
namespace {

using rules::ArgumentType;
using rules::kMaxArity;

constexpr std::size_t kMostClasses = 1 << 24;

bool is_identifier(std::string_view name) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, allowed);
}

ArgumentType read_type(const Value& value) {
  constexpr std::array kTypes{ArgumentType::text,    ArgumentType::text,    ArgumentType::integer,
                              ArgumentType::integer, ArgumentType::integer, ArgumentType::real};
  return kTypes[value.choice("type", {"UniqueStringID", "String", "UniqueIntID", "Integer", "Long", "Double"})];
}

/// The arity that the name, `arity` and `types` agree on.
std::size_t agreed_arity(const Value& entry, const Value* arity, const Value* types) {
  std::vector<std::size_t> given;
  if (const std::size_t slash = entry.key.find('/'); slash != std::string::npos) {
    Value suffix = entry.name();
    suffix.text.erase(0, slash + 1);
    given.push_back(suffix.count(1, kMaxArity));
  }
  if (arity != nullptr) given.push_back(arity->count(1, kMaxArity));
  if (types != nullptr && !types->list("a list of types").empty()) given.push_back(types->items.size());
  if (given.empty()) {
    entry.name().fail("the number of arguments is missing; write it after the name, as in {}/2", entry.key);
  }
  for (const std::size_t other : given) {
    if (other != given[0]) {
      entry.name().fail("the name, arity and types disagree: {} arguments and {}", given[0], other);
    }
  }
  if (given[0] > kMaxArity) entry.name().fail("a predicate has at most {} arguments", kMaxArity);
  return given[0];
}

void read_partition(const Value& listed, data::Partition partition, const ModelText& source,
                    PredicateConfig& predicate) {
  if (listed.kind != Value::Kind::map) return read_sources(listed, partition, {}, source, predicate);
  listed.allow_keys({"all", "learn", "validation", "infer"});
  if (const Value* all = listed.find("all")) read_sources(*all, partition, {}, source, predicate);
  for (const Phase phase : kPhases) {
    if (const Value* own = listed.find(name(phase))) read_sources(*own, partition, phase, source, predicate);
  }
}

Evaluation read_evaluation(const Value& value) {
  if (value.kind == Value::Kind::scalar) return {.evaluator = value.text, .where = value.where()};
  value.allow_keys({"evaluator", "options", "primary"});
  const Value& evaluator = value.require("evaluator");
  const Value* primary = value.find("primary");
  return {evaluator.scalar("an evaluator's name"), read_options(value.find("options")),
          primary != nullptr && primary->flag(), evaluator.where()};
}

bool is_deep(const Value& entry) {
  const Value* type = entry.find("type");
  if (type == nullptr) return false;
  Value short_name = *type;
  short_name.text.erase(0, short_name.text.rfind('.') + 1);
  return short_name.choice("kind of predicate", {"StandardPredicate", "DeepPredicate"}) == 1;
}

std::size_t read_classes(const Value& entry) {
  const Value* options = entry.find("options");
  const Value* class_size = options != nullptr ? options->find("class-size") : nullptr;
  const Value* classes = entry.find("classes");
  if (classes == nullptr && class_size == nullptr) {
    entry.name().fail("a deep predicate needs 'classes', the number of its network's outputs");
  }
  const std::size_t count = (classes != nullptr ? classes : class_size)->count(1, kMostClasses);
  if (class_size != nullptr && class_size->count(1, kMostClasses) != count) {
    class_size->fail("class-size disagrees with classes; remove one");
  }
  return count;
}

std::string read_network_name(const Value& value, const Config& config) {
  if (config.networks.contains(value.scalar("a network's name"))) return value.text;
  std::vector<std::string> names;
  names.reserve(config.networks.size());
  for (const auto& [name, network] : config.networks) names.push_back(name);
  value.fail("'networks' has no network {}{}", rules::quote(value.text), did_you_mean(value.text, names));
}

void read_feature_paths(const Value& listed, const ModelText& source, PredicateConfig& predicate) {
  if (listed.kind != Value::Kind::map) return predicate.features.fill(read_path(listed, source));
  listed.allow_keys({"all", "learn", "validation", "infer"});
  for (const Phase phase : kPhases) {
    const Value* own = listed.find(name(phase));
    if (own == nullptr) own = listed.find("all");
    if (own != nullptr) predicate.features[index(phase)] = read_path(*own, source);
  }
}

/// NeuPSL's options for features. Validation is a part of learning there.
void read_entity_data_map(const Value& options, std::size_t entity_arity, const ModelText& source,
                          PredicateConfig& predicate) {
  for (const Phase phase : kPhases) {
    const Value* path =
        options.find(phase == Phase::infer ? "inference::entity-data-map-path" : "learning::entity-data-map-path");
    if (path == nullptr) path = options.find("entity-data-map-path");
    if (path == nullptr) continue;
    predicate.features[index(phase)] = read_path(*path, source);
    predicate.features_may_end_in_label = true;
  }
  const auto indexes = predicate.options.find("entity-argument-indexes");
  if (indexes == predicate.options.end()) return;
  const auto& [value, where] = indexes->second;
  if (static_cast<std::size_t>(std::ranges::count(value, ',')) + 1 != entity_arity) {
    throw InputError(where, "entity-argument-indexes must list {}: an entity is all arguments but the last",
                     entity_arity);
  }
}

void read_deep(const Value& entry, Config& config) {
  PredicateConfig& predicate = config.predicates.back();
  rules::Predicate& declared = config.schema.predicates.back();
  declared.classes = read_classes(entry);
  if (declared.arity() < 2) {
    entry.name().fail("a deep predicate needs an argument for its entity, and a last one for the class");
  }
  if (const Value* features = entry.find("features")) {
    read_feature_paths(*features, config.source, predicate);
  } else if (const Value* options = entry.find("options")) {
    read_entity_data_map(*options, declared.arity() - 1, config.source, predicate);
  }
  if (const Value* network = entry.find("network")) {
    predicate.network = read_network_name(*network, config);
  } else if (!predicate.options.contains("model-path")) {
    entry.name().fail("a deep predicate needs 'network', or the option 'model-path'");
  }
}

void read_predicate(const Value& entry, Config& config) {
  entry.allow_keys({"arity", "types", "type", "force-open", "function", "observations", "targets", "truth",
                    "evaluations", "options", "network", "classes", "features"});
  if (const Value* function = entry.find("function")) refuse_function(*function, entry.key);
  rules::Predicate& declared = declare_predicate(entry, entry.find("arity"), entry.find("types"), config);
  if (const Value* force_open = entry.find("force-open")) declared.force_open = force_open->flag();
  PredicateConfig& predicate = config.predicates.back();
  predicate.options = read_options(entry.find("options"));
  for (const auto partition : kListedPartitions) {
    if (const Value* listed = entry.find(data::name(partition))) {
      read_partition(*listed, partition, config.source, predicate);
    }
  }
  if (const Value* evaluations = entry.find("evaluations")) {
    for (const auto& item : evaluations->list("a list of evaluators")) {
      predicate.evaluations.push_back(read_evaluation(item));
    }
  }
  if (is_deep(entry)) return read_deep(entry, config);
  for (const auto* key : {"network", "classes", "features"}) {
    if (const Value* misplaced = entry.find(key)) {
      misplaced->name().fail("only a deep predicate has '{}'; add type: DeepPredicate", key);
    }
  }
}

void require_one_primary(const Config& config) {
  const Evaluation* primary = nullptr;
  for (const auto& predicate : config.predicates) {
    for (const auto& evaluation : predicate.evaluations) {
      if (!evaluation.primary) continue;
      if (primary != nullptr) {
        throw InputError(evaluation.where, "only one evaluation can be primary, and the one at {} is",
                         primary->where.text());
      }
      primary = &evaluation;
    }
  }
}

}  // namespace

rules::Predicate& declare_predicate(const Value& entry, const Value* arity, const Value* types, Config& config) {
  rules::Predicate predicate{entry.key.substr(0, entry.key.find('/'))};
  if (!is_identifier(predicate.name)) {
    entry.name().fail("a predicate's name has only letters, digits and '_', and does not start with a digit");
  }
  if (config.schema.size() == kMaxPredicates) entry.name().fail("a model has at most {} predicates", kMaxPredicates);
  if (const auto earlier = config.schema.find(predicate.name)) {
    entry.name().fail("{} is already declared at {}; names ignore case", predicate.name, config[*earlier].where.text());
  }
  const bool integers = find_flag(config.common.options, "runtime.db.intids").value_or(false);
  predicate.types.assign(agreed_arity(entry, arity, types), integers ? ArgumentType::integer : ArgumentType::text);
  if (types != nullptr) std::ranges::transform(types->items, predicate.types.begin(), read_type);
  config.predicates.push_back({entry.name().where()});
  return config.schema.predicates.emplace_back(std::move(predicate));
}

void read_sources(const Value& listed, data::Partition partition, std::optional<Phase> phase, const ModelText& source,
                  PredicateConfig& predicate) {
  for (const auto& item :
       listed.kind == Value::Kind::scalar ? std::span(&listed, 1) : listed.list("a list of paths and rows")) {
    DataSource& added =
        predicate.sources.emplace_back(DataSource{.partition = partition, .phase = phase, .where = item.where()});
    if (item.kind != Value::Kind::list) added.path = read_path(item, source).path;
    for (const auto& cell : item.items) added.cells.push_back(cell.scalar("a constant or a value"));
  }
}

void read_predicates(const Value& section, Config& config) {
  for (const auto& entry : section.map("a map of predicates, such as Knows/2")) read_predicate(entry, config);
  require_one_primary(config);
}

void refuse_function(const Value& function, std::string_view predicate) {
  function.fail("{} is a function predicate, and Java functions cannot be run; list its values as observations instead",
                predicate);
}

}  // namespace deephinge::project
