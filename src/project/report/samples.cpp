#include "samples.hpp"

#include <algorithm>
#include <ranges>

#include "deephinge/project/project.hpp"
#include "picture.hpp"

namespace deephinge::project {
namespace {

constexpr std::size_t kUnscoredSamples = 8;
constexpr std::size_t kAnswersOnCard = 3;
constexpr std::size_t kImagesOnCard = 100;

using Arguments = std::span<const data::Constant>;

/// Draws the images of the examples that this rank holds.
class Illustrator {
 public:
  Illustrator(const Config& config, const learn::Shard& shard) : shard_(shard), shapes_(shard.schema.size()) {
    for (const auto id : shard.schema.ids()) {
      if (!shard.schema[id].deep() || shard.features[index(id)].shape.empty()) continue;
      const auto network = config.networks.find(config[id].network);
      const auto declared = network == config.networks.end() ? std::nullopt : network->second.input;
      const auto shape = declared.value_or(shape_of(shard.features[index(id)]));
      if (shape.height > 1 && shape.width > 1 && shape.size() == shard.features[index(id)].width()) {
        shapes_[index(id)] = shape;
      }
    }
  }

  bool has_images() const {
    return std::ranges::any_of(shapes_, [](const auto& shape) { return shape.has_value(); });
  }

  /// For each of a predicate's atoms, the figures of its example, if that is here.
  std::vector<Html> figures(const learn::Inference& inference, PredicateId predicate, const data::Table& atoms) const {
    std::vector<Html> all(atoms.size());
    std::span<const double> values = inference.values;
    for (const auto member : inference.examples) {
      const auto& example = shard_.examples[member];
      shard_.for_each_atom(example, predicate, [&](PredicateId, Arguments arguments, std::size_t) {
        for (std::size_t i = 0; i < all.size(); ++i) {
          if (atoms.arguments[i * atoms.arity] != arguments[0] || !std::ranges::equal(atoms[i], arguments)) continue;
          all[i] = figures_of(example, values, arguments);
        }
      });
      values = values.subspan(example.structure().program.variables + example.structure().deep_inputs);
    }
    return all;
  }

 private:
  /// All of a small example's images; of a large one or a bundle, those that the atom names. Under each is the class
  /// that its network likes best.
  Html figures_of(const learn::Example& example, std::span<const double> values, Arguments atom) const {
    const bool whole = example.count == 1 && example.structure().entities.predicates.size() <= kImagesOnCard;
    const auto named = [&](data::Constant constant) { return std::ranges::count(atom, constant) > 0; };
    Html figures;
    std::size_t entity = example.feature_rows;
    shard_.for_each_atom(example, {}, [&](PredicateId id, Arguments arguments, std::size_t column) {
      const auto& predicate = shard_.schema[id];
      if (!predicate.deep() || arguments.back() != data::Constant{0}) return;
      const auto row = shard_.feature_rows[entity++];
      const auto name = arguments.first(arguments.size() - 1);
      const auto& shape = shapes_[index(id)];
      if (!shape || (!whole && !std::ranges::all_of(name, named))) return;
      const auto outputs = values.subspan(column, predicate.classes);
      const auto best = std::ranges::max_element(outputs);
      figures += element("figure", picture(shard_.features[index(id)].dense_row(row), *shape,
                                           data::atom_text(predicate.name, name, *shard_.symbols)) +
                                       element("figcaption", fmt::format("{}: {:.2f}", best - outputs.begin(), *best)));
    });
    return figures;
  }

  const learn::Shard& shard_;
  std::vector<std::optional<neural::Shape>> shapes_;  ///< For each predicate whose features are images.
};

/// Collective. On the root, each sample's figures.
std::vector<Html> gather_figures(const Illustrator& illustrator, const learn::Shard& shard,
                                 const learn::Inference& inference, const Samples& samples, mpi::Group& group) {
  auto predicate = samples.predicate;
  auto count = samples.cases.size();
  group.broadcast(std::span(&predicate, 1));
  group.broadcast(std::span(&count, 1));
  if (count == 0) return {};
  data::Table atoms{.arity = shard.schema[predicate].arity(), .values = std::vector<double>(count)};
  for (const auto& sample : samples.cases) {
    const auto& first = sample.answers.front();
    std::ranges::copy(first.predicted.empty() ? first.expected : first.predicted, std::back_inserter(atoms.arguments));
  }
  atoms.arguments.resize(count * atoms.arity);
  group.broadcast(std::span(atoms.arguments));
  auto figures = illustrator.has_images() ? illustrator.figures(inference, predicate, atoms) : std::vector<Html>(count);
  for (auto& [markup] : figures) {
    const auto letters = group.gather(std::vector(markup.begin(), markup.end()));
    markup.assign(letters.begin(), letters.end());
  }
  return figures;
}

Html answer_lines(const learn::Case::Answer& answer, const std::string& predicate, const data::Symbols& symbols) {
  const auto atom = [&](Arguments arguments) { return data::atom_text(predicate, arguments, symbols); };
  const auto line = answer.predicted.empty()
                        ? escaped("no prediction")
                        : element("code", fmt::format("{} = {:.3g}", atom(answer.predicted), answer.value));
  if (answer.expected.empty()) return element("p", line);
  const auto truth = answer.expected == answer.predicted ? fmt::format("{:.3g}", answer.truth) : atom(answer.expected);
  return element("p", line + Html{"<br>truth: "} + element("code", truth));
}

}  // namespace

Samples unscored_samples(PredicateId predicate, const data::Table& predictions) {
  std::vector<std::size_t> rows(std::min(predictions.size(), kUnscoredSamples));
  const auto value = [&](std::size_t row) { return predictions.values[row]; };
  std::ranges::partial_sort_copy(std::views::iota(std::size_t{0}, predictions.size()), rows, std::greater(), value,
                                 value);
  Samples samples{predicate};
  for (const auto row : rows) {
    samples.cases.push_back({{{{predictions[row].begin(), predictions[row].end()}, value(row)}}});
  }
  return samples;
}

Html sample_cards(const Config& config, const learn::Shard& shard, const learn::Inference& inference,
                  const Samples& samples, mpi::Group& group) {
  const auto figures = gather_figures(Illustrator(config, shard), shard, inference, samples, group);
  Html cards;
  for (std::size_t i = 0; i < samples.cases.size(); ++i) {
    const auto& [answers, right] = samples.cases[i];
    const char* verdict = !right ? "" : *right ? "right" : "wrong";
    auto card = element("b", verdict) + element("div", figures[i]);
    for (const auto& answer : std::span(answers).first(std::min(answers.size(), kAnswersOnCard))) {
      card += answer_lines(answer, shard.schema[samples.predicate].name, *shard.symbols);
    }
    if (answers.size() > kAnswersOnCard) {
      card += element("p", fmt::format("and {} more", answers.size() - kAnswersOnCard));
    }
    cards += element("article", card, {{"class", verdict}}) + Html{"\n"};
  }
  return cards;
}

}  // namespace deephinge::project
