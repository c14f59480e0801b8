// Runs the experiment: each split is prepared, trained on and scored as `prepare` and `train` would.
#include "deephinge/base/file.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/datasets/mnist_addition.hpp"
#include "deephinge/project/output_folder.hpp"
#include "deephinge/project/report.hpp"
#include "presentation.hpp"

namespace deephinge::datasets {
namespace reproduction {
namespace {

constexpr const char* kModelName = "noisy-addition.yaml";
constexpr const char* kModelText =
#include "noisy_addition.inc"
    ;

/// One draw of the data, in a file that every rank reads and that lasts as long as this object.
class Draw {
 public:
  Draw(const Mnist& mnist, const std::filesystem::path& folder, std::size_t seed, int noise_percent, mpi::Group& group)
      : path_(folder / fmt::format(".split-{}-noise-{}.h5", seed, noise_percent)),
        seed_(seed),
        noise_percent_(noise_percent),
        root_(group.root()) {
    const AdditionOptions options{
        .train = kTrainingAdditions, .test = kTestAdditions, .noise = noise_percent / 100.0, .seed = seed};
    if (root_) baseline_ = prepare_mnist_addition(mnist, options, path_).baseline;
    group.broadcast(std::span(&baseline_, 1));
  }
  Draw(const Draw&) = delete;
  Draw& operator=(const Draw&) = delete;
  ~Draw() {
    std::error_code ignored;
    if (root_) std::filesystem::remove(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::string seed() const { return std::to_string(seed_); }
  std::string noise_percent() const { return std::to_string(noise_percent_); }
  double baseline() const { return baseline_; }

 private:
  std::filesystem::path path_;
  std::size_t seed_;
  int noise_percent_;
  bool root_;
  double baseline_ = 0;
};

class Experiment {
 public:
  Experiment(const ReproduceOptions& options, const Mnist& mnist, const project::Context& context)
      : options_(options), mnist_(mnist), context_(context) {
    const auto chosen = [&](const std::string& name) {
      return options.variants.empty() || std::ranges::count(options.variants, name) > 0;
    };
    for (auto& recipe : table_recipes()) {
      if (chosen(recipe.name)) results_.variants.push_back({std::move(recipe)});
    }
    if (chosen(kSafeguards)) safeguards_ = safeguard_recipes();
    runs_ = options.splits * kNoisePercents.size() * results_.variants.size() * kLosses.size() + safeguards_.size();
  }

  Results run() {
    const Stopwatch clock;
    for (std::size_t split = 1; split <= options_.splits; ++split) {
      for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
        const Draw draw(mnist_, options_.output, split, kNoisePercents[noise], context_.group);
        results_.baseline[noise].percents.push_back(100 * draw.baseline());
        for (auto& variant : results_.variants) add_trials(variant, noise, draw);
        if (split > 1 || noise != kSafeguardNoise) continue;
        for (const auto& recipe : safeguards_) results_.safeguards.push_back({recipe, train(recipe, kLosses[0], draw)});
      }
    }
    results_.seconds = clock.seconds();
    return std::move(results_);
  }

 private:
  void add_trials(Variant& variant, std::size_t noise, const Draw& draw) {
    for (std::size_t loss = 0; loss < kLosses.size(); ++loss) {
      auto summary = train(variant.recipe, kLosses[loss], draw);
      if (!context_.group.root()) continue;
      variant.trials[loss][noise].percents.push_back(100 * summary.metrics.front().score.value);
      variant.trials[loss][noise].seconds.push_back(summary.total_seconds);
      if (!results_.first) results_.first = {variant.recipe, std::move(summary)};
    }
  }

  project::ModelRequest model_for(const Recipe& recipe, const char* loss, const Draw& draw) const {
    project::ModelRequest model{
        .model = kModelName, .data = draw.path(), .text = project::ModelText{.file = kModelName, .text = kModelText}};
    project::Options own{{"loss", {loss}}, {"seed", {draw.seed()}}};
    for (const auto& [name, value] : recipe.settings) own[name] = {value};
    model.overrides = project::on_top_of({options_.settings}, own);
    const auto& settings = model.overrides.options;
    if (!settings.contains("loss") || settings.at("loss").value != loss || settings.contains("runtime.learn.method")) {
      throw InputError("-D: reproduce compares the losses, so the loss cannot be set; use train for a single run");
    }
    return model;
  }

  project::Summary train(const Recipe& recipe, const char* loss, const Draw& draw) {
    const auto detail = fmt::format("run {} of {} (split {}, noise {}%, {}, {})", done_ + 1, runs_, draw.seed(),
                                    draw.noise_percent(), recipe.name, loss);
    auto context = context_;
    context.progress = [&](const project::Activity& activity) {
      if (!context_.progress || activity.name != "training") return;
      context_.progress(
          {"reproducing", (static_cast<double>(done_) + activity.done) / static_cast<double>(runs_), detail});
    };
    auto summary = project::run(model_for(recipe, loss, draw),
                                {.command = project::RunRequest::Command::train, .print = [](auto) {}}, context);
    if (done_++ == 0) results_.history = history_header({"variant", "loss_name", "noise_percent", "split"}, summary);
    results_.history += history_rows({recipe.name, loss, draw.noise_percent(), draw.seed()}, summary);
    return summary;
  }

  const ReproduceOptions& options_;
  const Mnist& mnist_;
  const project::Context& context_;
  std::vector<Recipe> safeguards_;
  std::size_t runs_ = 0;
  std::size_t done_ = 0;
  Results results_;
};

}  // namespace
}  // namespace reproduction

std::vector<std::string> reproduce_variants() {
  std::vector<std::string> names;
  for (const auto& recipe : reproduction::table_recipes()) names.push_back(recipe.name);
  names.emplace_back(reproduction::kSafeguards);
  return names;
}

std::string reproduce(const ReproduceOptions& options, const project::Context& context) {
  std::optional<project::OutputFolder> folder;
  Mnist mnist;
  if (context.group.root()) {
    const auto& claimed = folder.emplace(options.output, context.warn);
    if (claimed.has(project::kSummaryFile) && !options.overwrite) {
      throw InputError(
          "{}: this folder holds earlier results; replace them with --overwrite, or choose another --output",
          options.output.string());
    }
    mnist = read_mnist(options.mnist);
  }
  const auto results = reproduction::Experiment(options, mnist, context).run();
  if (!folder) return {};
  write_file(*folder / project::kHistoryFile, results.history);
  write_file(*folder / project::kReportFile, results_page(results, options));
  write_file(*folder / project::kSummaryFile, results_json(results, options));
  return results_text(results, options);
}

}  // namespace deephinge::datasets
