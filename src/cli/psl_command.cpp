// PSL's own command line.
#include "commands.hpp"

namespace deephinge::cli {
namespace {

struct PslArguments {
  project::ModelRequest model{.overrides = {.strict = false}};
  project::RunRequest run;
  std::filesystem::path rule_file;
  std::string learner;
  std::filesystem::path ground_rules;
  std::string unused;
};

/// As in PSL, naming a phase turns it on. The older format runs only the phases named, and writes the learned rules
/// beside the model.
void apply_psl_flags(const CLI::App& app, PslArguments& given) {
  const auto set = [&](const char* name, const std::string& value, const char* flag) {
    set_override(given.model, name, value, flag);
  };
  const bool learns = app.count("--learn") > 0;
  if (learns) set("runtime.learn", "true", "--learn");
  if (app.count("--infer") > 0) set("runtime.inference", "true", "--infer");
  if (!given.learner.empty()) set("runtime.learn.method", given.learner, "--learn");
  if (app.count("--int-ids") > 0) set("runtime.db.intids", "true", "--int-ids");
  if (app.count("--groundrules") > 0) given.run.ground_rules = given.ground_rules;
  if (given.rule_file.empty()) return;
  given.model.model = given.rule_file;
  if (!learns) return;
  if (app.count("--infer") == 0) set("runtime.inference", "false", "--learn");
  const auto name = given.rule_file.stem().string() + "-learned" + given.rule_file.extension().string();
  given.model.overrides.options.try_emplace("runtime.learn.output.model.path",
                                            project::Option{given.rule_file.parent_path() / name});
}

}  // namespace

void add_psl_options(const Commands& commands) {
  auto& app = commands.app;
  auto given = std::make_shared<PslArguments>();
  given->model.foreign = commands.foreign;
  app.option_defaults()->group("PSL's options, without a command");
  app.add_option("-c,--config", given->model.model, "A JSON or YAML config, whose phases to run");
  app.add_option("-m,--model", given->rule_file, "A rule file of the older format")->excludes("--config");
  app.add_option("-d,--data", given->model.data, "Its data file, or a dataset");
  app.add_option("-o,--output", given->run.output, "The folder for the results; by default they are printed");
  app.add_option("-i,--infer", given->unused, "Run inference; the name of a method is ignored")->expected(0, 1);
  app.add_option("-l,--learn", given->learner, "Learn the weights, with this learner if one is named")->expected(0, 1);
  app.add_option("-e,--eval", given->model.evaluators, "Evaluators for each predicate that has truth");
  app.add_flag("--int-ids")->description("Arguments without a type are integers (also -int)");
  app.add_option("--groundrules", given->ground_rules, "List the ground rules, in this file if one is named")
      ->expected(0, 1);
  add_overrides(app, given->model);
  commands.add_threads(app);
  for (const char* name : {"--log", "--h2path", "--postgres", "--skipAtomCommit"}) {
    app.add_option(name, given->unused, "Accepted, without effect")->expected(0, 1);
  }
  app.callback([&app, &invocation = commands.invocation, given] {
    if (!app.get_subcommands().empty()) {
      const auto stray = app.get_options(
          [](const CLI::Option* option) { return option->count() > 0 && option->get_name() != "--threads"; });
      if (!stray.empty()) throw InputError("{} belongs after the command; see --help", stray.front()->get_name());
      return;
    }
    apply_psl_flags(app, *given);
    if (given->model.model.empty()) throw InputError("give a command, --config, or --model with --data; see --help");
    invocation.work = [given](const project::Context& context) { run_and_tell(given->model, given->run, context); };
  });
}

}  // namespace deephinge::cli
