#include "objective.hpp"

#include "deephinge/learn/batch_loss.hpp"

namespace deephinge::python {

Objective::Objective(const Model& model, const Call& call) : session_{call.session.threads} {
  run_alone(call.session, [&](const project::Context& context) {
    const auto& project = project_.emplace(model.open(call, context));
    require_split(project, data::Split::train);
    auto options = learn::training_shard_options(settings());
    options.bundle = false;
    shard_ = project.load(project::Phase::learn, data::Split::train, model.rules(), options, context);
    if (size() == 0) throw InputError("there is nothing to train on: the data has no targets or entities");
  });
}

std::vector<PredicateId> Objective::deep_predicates() const {
  auto ids = shard_->schema.ids();
  std::erase_if(ids, [&](PredicateId id) { return !shard_->schema[id].deep(); });
  return ids;
}

nb::dict Objective::entities(const Array<std::uint32_t>& examples) const {
  nb::dict found;
  for (const auto id : deep_predicates()) {
    const auto [ids, rows] = learn::batch_entities(*shard_, span_of(examples), id);
    const auto& features = shard_->features[index(id)];
    found[shard_->schema[id].name.c_str()] =
        nb::make_tuple(table_to_python(ids, *shard_->symbols),
                       to_numpy(dense_rows(features, rows), batch_shape(features, rows.size())));
  }
  return found;
}

nb::object Objective::loss(const Array<std::uint32_t>& examples, const std::vector<double>& weights,
                           const std::vector<Array<double>>& deep) const {
  require_weights(shard_->rules, weights);
  learn::DeepValues values(shard_->schema.size());
  for (std::size_t i = 0; const auto id : deep_predicates()) values[index(id)] = vector_of(deep.at(i++));
  const auto members = vector_of(examples);
  learn::BatchLoss result;
  run_alone(session_, [&](const project::Context& context) {
    result = learn::batch_loss(*shard_, settings(), members, weights, values);
    for (const auto& example : result.left_out) {
      context.warn("its labels break hard rules, so the loss leaves out " + example);
    }
    if (result.counts.not_converged > 0) context.warn("some solves of the loss did not reach the tolerance");
  });
  nb::list gradients;
  for (const auto id : deep_predicates()) gradients.append(to_numpy(std::move(result.deep_gradient[index(id)])));
  return nb::make_tuple(result.value, to_numpy(std::move(result.weight_gradient)), gradients);
}

}  // namespace deephinge::python
