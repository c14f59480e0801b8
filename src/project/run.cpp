// Takes a model through learning and inference to its output folder.
#include <oneapi/tbb/task_arena.h>
#include <sys/resource.h>

#include "deephinge/base/file.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/project/commands.hpp"
#include "deephinge/project/output_folder.hpp"
#include "deephinge/project/report.hpp"
#include "deephinge/project/stored_model.hpp"
#include "output/text.hpp"
#include "report/samples.hpp"

namespace deephinge::project {
namespace {

using Command = RunRequest::Command;

/// Of the predictions that the root holds at once, where other ranks have them.
constexpr std::size_t kPieceRows = 1 << 16;
constexpr const char* kLearnedRulesFile = "learned.psl";

/// Calls `write` with a sink to the file, or to `print` if there is no path.
void write_to(const std::filesystem::path& path, const TextSink& print,
              const std::function<void(const TextSink&)>& write) {
  if (path.empty()) return write(print);
  AtomicFile file(path);
  write([&](std::string_view text) { file.append(text); });
  file.commit(AtomicFile::Sync::no);
}

ModelRequest for_command(ModelRequest model, const RunRequest& request) {
  if (request.command == Command::infer) model.only = phase_of(request.split);
  return model;
}

class Run {
 public:
  Run(const ModelRequest& model, RunRequest request, const Context& context)
      : model_(model),
        request_(std::move(request)),
        context_(context),
        open_(open_model(for_command(model, request_), context)) {
    summary_.seconds.load = clock_.seconds();
    adopt_output_options();
    if (root() && !request_.output.empty()) claim_folder();
  }

  Summary finish() {
    const auto& config = project().config();
    const bool learns =
        request_.command == Command::train || (request_.command == Command::config && config.runs(Phase::learn));
    const bool infers =
        request_.command == Command::infer ||
        (request_.command == Command::train ? project().source().has(request_.split) : config.runs(Phase::infer));
    if (learns) learn();
    if (infers) infer();
    write_summary();
    if (folder_ && request_.command == Command::train) write_report();
    if (summary_.certificate) require_optimal(*summary_.certificate);
    return std::move(summary_);
  }

 private:
  const Project& project() const { return open_.project; }
  bool root() const { return context_.group.root(); }

  void adopt_output_options() {
    auto options = project().config().options_of(Phase::infer);
    if (request_.output.empty()) request_.output = options["runtime.inference.output.results.dir"].value;
    if (request_.ground_rules || !find_flag(options, "runtime.inference.output.groundrules").value_or(false)) return;
    request_.ground_rules = options["runtime.inference.output.groundrules.path"].value;
  }

  /// Only training leaves a checkpoint or a report. Other folders can be written again, as PSL's can.
  void claim_folder() {
    const auto& folder = folder_.emplace(request_.output, context_.warn);
    const bool training = request_.command == Command::train;
    if (training) refuse_listed(folder / kHistoryFile, "history");
    const bool resumable = folder.has(kCheckpointFile);
    const bool reported = folder.has(kReportFile) && (folder.has(kModelFile) || folder.has(kHistoryFile));
    const bool earlier = resumable || (training ? folder.has(kSummaryFile) || folder.has(kModelFile) : reported);
    if (!earlier || request_.overwrite || (request_.resume && resumable)) return;
    throw InputError("{}: this folder holds an earlier run; {}{}choose another --output", request_.output.string(),
                     training && resumable ? "go on with --resume, " : "",
                     request_.command == Command::config ? "" : "replace it with --overwrite, or ");
  }

  /// An earlier run's results go once this one has something to put in their place, so that the two never mix.
  void clear_results(bool with_model) const {
    if (!folder_) return;
    std::filesystem::remove(*folder_ / kSummaryFile);
    for (const auto& predicate : project().schema().predicates) {
      if (const auto path = *folder_ / (predicate.upper_name() + ".txt"); !is_listed(path)) {
        std::filesystem::remove(path);
      }
    }
    if (with_model) std::filesystem::remove(*folder_ / kModelFile);
    if (request_.command != Command::train) return;
    for (const auto* name : {kReportFile, kHistoryFile}) std::filesystem::remove(*folder_ / name);
  }

  bool is_listed(const std::filesystem::path& path) const {
    const auto same = [&](const std::filesystem::path& listed) {
      std::error_code absent;
      return std::filesystem::equivalent(listed, path, absent);
    };
    const auto lists = [&](const PredicateConfig& predicate) {
      return std::ranges::any_of(predicate.sources,
                                 [&](const auto& source) { return !source.path.empty() && same(source.path); }) ||
             std::ranges::any_of(predicate.features, [&](const auto& file) { return file && same(file->path); });
    };
    return std::filesystem::exists(path) && std::ranges::any_of(project().config().predicates, lists);
  }

  void refuse_listed(const std::filesystem::path& path, const char* content) const {
    if (!is_listed(path)) return;
    throw InputError("{}: the {} would replace this data file; choose another --output", path.string(), content);
  }

  void learn() {
    const bool training = request_.command == Command::train;
    summary_.fit = fit(project(),
                       {.checkpoint = training && !request_.output.empty() ? request_.output / kCheckpointFile : "",
                        .resume = request_.resume,
                        .score_training = training,
                        .start = open_.trained,
                        .before_first_checkpoint = [&] { clear_results(true); }},
                       context_, summary_.seconds);
    const auto& parameters = open_.trained.emplace(summary_.fit->parameters);
    summary_.rules = project().rules(Phase::learn);
    summary_.weights = parameters.weights;
    summary_.parameters_hash = parameters.hash();
    if (!root()) return;
    const auto text = rules_text(summary_.rules, parameters.weights);
    if (folder_) {
      clear_results(false);
      save_model(*folder_ / kModelFile, project(), parameters);
      write_file(*folder_ / kLearnedRulesFile, text);
    }
    if (const auto path = project().config().options_of(Phase::learn)["runtime.learn.output.model.path"].value;
        !path.empty()) {
      write_file(path, text);
    } else if (!folder_) {
      request_.print(text);
    }
  }

  void infer() {
    const auto parameters = open_.trained ? *open_.trained : untrained_parameters(project());
    const Predictor predictor(project(), Phase::infer, request_.split, open_.trained.has_value(), context_);
    const auto& shard = predictor.shard();
    if (shard.plan.examples == 0) {
      const auto fault = fmt::format("the {} split has no targets or entities to infer", name(request_.split));
      if (request_.command == Command::infer) throw InputError("{}; choose another with --split", fault);
      context_.warn(fault);
    }
    count_loading(shard, summary_.seconds);
    summary_.rules = shard.rules;
    summary_.weights = predictor.weights(parameters);
    summary_.rows_per_rule = shard.rows_per_rule;
    summary_.parameters_hash = parameters.hash();
    if (root() && request_.ground_rules) {
      write_to(*request_.ground_rules, request_.print, [&](const TextSink& sink) {
        write_ground_rules(project(), request_.split, shard.rules, summary_.weights, sink);
      });
    }

    const auto inference = predictor.predict(parameters, summary_.seconds);
    summary_.certificate = inference.certificate;
    clear_results(false);
    if (inference.certificate.status != solve::Status::infeasible) deliver(predictor, inference);
  }

  /// Writes and scores the predictions, and after training draws some of them.
  void deliver(const Predictor& predictor, const learn::Inference& inference) {
    const bool reported = request_.command == Command::train;
    Samples samples;
    std::map<PredicateId, AtomicFile> files;
    const auto write = [&](PredicateId id, const data::Table& piece) {
      if (reported && !project().schema()[id].deep() && !files.contains(id)) samples = unscored_samples(id, piece);
      write_piece(id, piece, files);
    };
    summary_.metrics = predictor.evaluate(inference, write, kPieceRows);
    for (auto& [id, file] : files) file.commit(AtomicFile::Sync::no);
    if (!reported) return;
    if (!summary_.metrics.empty()) {
      const auto& primary = summary_.metrics.front();
      samples = {project().schema().find(primary.predicate).value(), primary.samples};
    }
    summary_.samples = sample_cards(project().config(), predictor.shard(), inference, samples, context_.group);
  }

  void write_piece(PredicateId id, const data::Table& piece, std::map<PredicateId, AtomicFile>& files) const {
    const auto& predicate = project().schema()[id];
    const auto& symbols = project().source().symbols();
    if (!folder_) return write_predictions(predicate, piece, symbols, PredictionStyle::atoms, request_.print);
    const auto path = *folder_ / (predicate.upper_name() + ".txt");
    refuse_listed(path, "predictions");
    auto& file = files.try_emplace(id, path).first->second;
    write_predictions(predicate, piece, symbols, PredictionStyle::table,
                      [&](std::string_view text) { file.append(text); });
  }

  void write_summary() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    summary_.peak_megabytes = context_.group.maximum(static_cast<double>(usage.ru_maxrss) / 1024);
    summary_.ranks = context_.group.size();
    summary_.threads = tbb::this_task_arena::max_concurrency();
    summary_.total_seconds = clock_.seconds();
    if (folder_) write_file(*folder_ / kSummaryFile, summary_json(summary_, model_, request_.split));
  }

  void write_report() const {
    const auto title = "Training of " + project().config().source.file.filename().string();
    write_file(*folder_ / kReportFile, page(title, run_sections(summary_)));
    write_file(*folder_ / kHistoryFile, history_header({}, summary_) + history_rows({}, summary_));
  }

  const Stopwatch clock_;
  const ModelRequest& model_;
  RunRequest request_;
  const Context& context_;
  OpenModel open_;
  std::optional<OutputFolder> folder_;  ///< Only on the root.
  Summary summary_;
};

}  // namespace

Summary run(const ModelRequest& model, const RunRequest& request, const Context& context) {
  return Run(model, request, context).finish();
}

}  // namespace deephinge::project
