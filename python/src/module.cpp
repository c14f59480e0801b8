// The extension module deephinge._core. Its stub, _core.pyi, gives the signatures.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "deephinge/cli/main.hpp"
#include "foreign_network.hpp"
#include "objective.hpp"

namespace deephinge::python {
namespace {

using std::filesystem::path;

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto type = [](const char* name) -> nb::object {
    return nb::module_::import_("deephinge._messages").attr(name);
  };
  const auto raise = [](nb::handle kind, const std::exception& error) {
    PyErr_SetObject(kind.ptr(), to_text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const NetworkError& error) {
    const auto raised = type("network_error")(error.summary, error.cause.value());
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (const InputError& error) {
    raise(type("InputError"), error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise(type("InputError"), error);
  } catch (const SolveError& error) {
    raise(type("SolveError"), error);
  } catch (const Interrupted& error) {
    raise(PyExc_KeyboardInterrupt, error);
  }
}

void add_calls(nb::module_& module) {
  nb::enum_<data::Split> splits(module, "Split");
  for (const auto split : data::kSplits) splits.value(name(split), split);
  nb::enum_<data::Partition> partitions(module, "Partition");
  for (const auto partition : data::kPartitions) partitions.value(name(partition), partition);
  nb::class_<Call>(module, "Call")
      .def(
          "__init__",
          [](Call* call, int threads, nb::object progress, SettingTexts settings, std::vector<GivenTables> tables,
             std::optional<path> dataset, std::vector<std::string> replaced, nb::object find_network) {
            new (call) Call{{threads, std::move(progress)},
                            std::move(settings),
                            std::move(tables),
                            std::move(dataset),
                            std::move(replaced),
                            std::move(find_network)};
          },
          nb::arg("threads"), nb::arg("progress").none(), nb::arg("settings"), nb::arg("tables"),
          nb::arg("dataset").none(), nb::arg("replaced"), nb::arg("find_network"));
}

std::tuple<std::size_t, std::string, std::size_t, std::size_t> find_predicate(const Model& model,
                                                                              const std::string& name) {
  const auto& schema = model.config().schema;
  const auto id = schema.find(name);
  if (!id) throw InputError("the model has no predicate {}{}", name, schema.suggest(name));
  return {index(*id), schema[*id].name, schema[*id].arity(), schema[*id].classes};
}

nb::object fit_model(Model& model, const Call& call, const std::optional<path>& checkpoint, bool resume) {
  const auto [json, history] = model.fit(call, checkpoint.value_or(path()), resume);
  nb::list records;
  for (const auto& record : history) {
    records.append(nb::make_tuple(record.step, record.epoch, record.loss, record.validation_score, record.weights));
  }
  return nb::make_tuple(json, records);
}

nb::object atom_to_python(const project::AtomValue& atom) {
  return nb::make_tuple(to_text(atom.text), atom.value, name(atom.origin));
}

nb::list pushes_to_python(const project::Pushes& pushes) {
  nb::list all;
  for (const auto& push : pushes.strongest) {
    nb::list atoms;
    for (const auto& atom : push.atoms) atoms.append(atom_to_python(atom));
    all.append(nb::make_tuple(to_text(push.ground_rule), push.weight, push.squared, push.force, atoms));
  }
  return all;
}

nb::object explain_atom(const Model& model, const Call& call, const std::string& atom, data::Split split,
                        std::size_t most) {
  const auto found = model.explain(call, atom, {split, most});
  return nb::make_tuple(atom_to_python(found.atom), found.decoded, pushes_to_python(found.up),
                        pushes_to_python(found.down), to_text(project::explanation_text(found)));
}

void add_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def(nb::init<const path&, const std::optional<Declaration>&, const Call&>(), nb::arg("path"),
           nb::arg("text").none(), nb::arg("call"))
      .def("find_predicate", find_predicate)
      .def("predicates",
           [](const Model& model) {
             nb::list names;
             for (const auto& predicate : model.config().schema.predicates) names.append(predicate.name);
             return names;
           })
      .def("rules",
           [](const Model& model) {
             nb::list rules;
             for (const auto& rule : model.rules()) rules.append(nb::make_tuple(rule.text, rule.weight.has_value()));
             return rules;
           })
      .def("weights", &Model::weights)
      .def("set_weights", &Model::set_weights)
      .def("count_facts", &Model::count_facts)
      .def("fit", fit_model, nb::arg("call"), nb::arg("checkpoint").none(), nb::arg("resume"))
      .def("predict", &Model::predict)
      .def("explain", explain_atom)
      .def("state_dict", &Model::state_dict)
      .def("save", &Model::save);
  nb::class_<Objective>(module, "Objective")
      .def(nb::init<const Model&, const Call&>())
      .def("__len__", &Objective::size)
      .def("batch_size", [](const Objective& objective) { return objective.settings().batch; })
      .def("entities", &Objective::entities)
      .def("loss", &Objective::loss);
}

int run_command(const std::vector<nb::bytes>& words, nb::handle find_network) {
  std::vector<std::string> arguments;
  arguments.reserve(words.size());
  for (const auto& word : words) arguments.emplace_back(word.c_str(), word.size());
  auto& group = world();
  const nb::gil_scoped_release no_gil;
  return cli::main(std::move(arguments), group, foreign_networks(find_network));
}

}  // namespace
}  // namespace deephinge::python

NB_MODULE(_core, module) {
  using namespace deephinge::python;
  // A model that a script still holds at exit is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  add_calls(module);
  add_model(module);
  module.def("run_command", run_command);
  module.def("rank", [] { return world().rank(); });
  module.def("ranks", [] { return world().size(); });
  module.def("leave_world", leave_world);
  module.attr("version") = DEEPHINGE_VERSION;
}
