#include "foreign_network.hpp"

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>

#include "session.hpp"
#include "tables.hpp"

namespace deephinge::python {
namespace {

class ForeignNetwork final : public learn::Network {
 public:
  ForeignNetwork(nb::object adaptor, rules::Schema schema)
      : adaptor_(std::move(adaptor)),
        schema_(std::move(schema)),
        trains_itself_(nb::cast<bool>(adaptor_.attr("trains_itself"))) {
    using Listed = std::tuple<std::string, std::vector<std::size_t>, std::string>;
    for (const auto& [name, shape, role] : nb::cast<std::vector<Listed>>(adaptor_.attr("tensors")())) {
      const std::size_t size = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
      tensors_.push_back({name, shape, parameter_count(), size, 0});
      if (role != "frozen") (role == "descended" ? descended_ : statistics_) += size;
    }
  }
  ~ForeignNetwork() override {
    const nb::gil_scoped_acquire gil;
    adaptor_.reset();
  }

  const std::vector<neural::Tensor>& tensors() const override { return tensors_; }
  std::size_t descended_count() const override { return descended_; }
  std::size_t statistics_count() const override { return statistics_; }
  bool trains_itself() const override { return trains_itself_; }
  std::optional<std::size_t> rows_per_call() const override { return {}; }

  void initialise(std::span<float> parameters, std::uint64_t /*key*/) override {
    call("reading a network's parameters", [&] { gather(adaptor_.attr("read")(), parameters); });
  }

  void write(std::span<const float> parameters) {
    call("setting a network's parameters",
         [&] { adaptor_.attr("write")(to_numpy(std::vector(parameters.begin(), parameters.end()))); });
  }

  void begin_training(const learn::TrainingStart& start) override {
    if (trains_itself_ && !world().root()) return;
    call("preparing a network for training", [&] {
      adaptor_.attr("begin_training")(numpy_view(start.parameters.data(), {start.parameters.size()}, start.owner),
                                      start.step, start.steps_per_epoch);
    });
  }

  void end_training() override {
    if (trains_itself_ && !world().root()) return;
    call("finishing a network's training", [&] { adaptor_.attr("end_training")(); });
  }

  void release() {
    call("taking a network back from training", [&] { adaptor_.attr("release")(); });
  }

  /// The adaptor already has the parameters: a view of them in training, and otherwise what write() gave it.
  void forward(std::span<const float> /*parameters*/, const data::Features& features, const neural::Noise& noise,
               learn::Pass& pass) override {
    const auto& predicate = schema_[pass.predicate];
    if (noise.warp.enabled()) {
      throw InputError("only native networks warp images; turn warp off, and let {}'s network do it", predicate.name);
    }
    std::vector<std::uint32_t> rows = pass.rows;
    if (trains_itself_) {
      rows.resize(features.rows());
      std::iota(rows.begin(), rows.end(), 0);
    }
    rows_in_call_ = rows.size();
    auto dense = dense_rows(features, rows);
    const auto shape = batch_shape(features, rows.size());
    call(fmt::format("the network of {}, on features of shape [{}],", predicate.name, fmt::join(shape, ", ")), [&] {
      const auto outputs = nb::cast<Array<float>>(adaptor_.attr("forward")(
          predicate.name, to_numpy(std::move(dense), shape), noise.training, pass.keys.front(), noise.gumbel));
      require_shape(outputs, predicate, rows.size());
      for (std::size_t i = 0; i < pass.rows.size(); ++i) {
        std::copy_n(outputs.data() + row_in_call(pass, i) * predicate.classes, predicate.classes,
                    &pass.outputs[i * predicate.classes]);
      }
    });
  }

  void backward(std::span<const float> /*parameters*/, learn::Pass& pass, std::span<float> gradient) override {
    const auto& predicate = schema_[pass.predicate];
    const std::size_t rows = trains_itself_ ? rows_in_call_ : pass.rows.size();
    std::vector<float> by_row(rows * predicate.classes);
    for (std::size_t i = 0; i < pass.output_gradient.size(); ++i) {
      by_row[row_in_call(pass, i / predicate.classes) * predicate.classes + i % predicate.classes] +=
          pass.output_gradient[i];
    }
    call(fmt::format("the backward pass of {}'s network", predicate.name), [&] {
      gather(
          adaptor_.attr("backward")(predicate.name, to_numpy(std::move(by_row), std::vector{rows, predicate.classes})),
          gradient);
    });
  }

 private:
  /// A network that trains itself gets every entity once, in the order of the features.
  std::size_t row_in_call(const learn::Pass& pass, std::size_t i) const { return trains_itself_ ? pass.rows[i] : i; }

  static void call(const std::string& what, const std::function<void()>& work) {
    const Callback callback;
    try {
      work();
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      throw NetworkError(what + " failed", error);
    }
  }

  static void require_shape(const Array<float>& outputs, const rules::Predicate& predicate, std::size_t rows) {
    const std::vector<std::size_t> shape(outputs.shape_ptr(), outputs.shape_ptr() + outputs.ndim());
    if (shape == std::vector{rows, predicate.classes}) return;
    throw InputError("the network of {} gave outputs of shape [{}]; {} entities of {} classes need [{}, {}]",
                     predicate.name, fmt::join(shape, ", "), rows, predicate.classes, rows, predicate.classes);
  }

  /// Fills `flat` from an array for each of the first tensors, where None stands for zeros.
  void gather(nb::handle arrays, std::span<float> flat) const {
    for (std::size_t i = 0; const auto& array : nb::cast<std::vector<std::optional<Array<float>>>>(arrays)) {
      const auto& tensor = tensors_.at(i++);
      if (tensor.offset + tensor.size > flat.size() || (array && array->size() != tensor.size)) {
        throw InputError("the network's tensor {} has changed its shape", tensor.name);
      }
      const auto part = flat.subspan(tensor.offset, tensor.size);
      array ? std::ranges::copy(span_of(*array), part.begin()).out : std::ranges::fill(part, 0);
    }
  }

  nb::object adaptor_;
  rules::Schema schema_;
  bool trains_itself_;
  std::vector<neural::Tensor> tensors_;
  std::size_t descended_ = 0;
  std::size_t statistics_ = 0;
  std::size_t rows_in_call_ = 0;  ///< Of the last forward pass.
};

template <class Visit>
void for_each_foreign(const learn::Networks& networks, const Visit& visit) {
  for (const auto& named : networks.all()) {
    if (is_foreign(named)) visit(dynamic_cast<ForeignNetwork&>(*named.network), named);
  }
}

}  // namespace

project::Project::NetworkFactory foreign_networks(nb::handle find) {
  return [find](const project::Project& project, PredicateId id) -> std::shared_ptr<learn::Network> {
    const auto& config = project.config();
    const Callback callback;
    nb::dict options;
    for (const auto& [name, option] : config[id].options) options[to_text(name)] = to_text(option.value);
    const auto folder = std::filesystem::absolute(config.source.file).parent_path();
    auto adaptor = find(project.schema()[id].name, to_text(config[id].network), options, folder);
    return adaptor.is_none() ? nullptr : std::make_shared<ForeignNetwork>(std::move(adaptor), project.schema());
  };
}

void read_foreign_parameters(const learn::Networks& networks, std::span<float> parameters) {
  for_each_foreign(networks, [&](auto& foreign, auto& named) { foreign.initialise(named.part(parameters), 0); });
}

void write_foreign_parameters(const learn::Networks& networks, std::span<const float> parameters) {
  for_each_foreign(networks, [&](auto& foreign, auto& named) { foreign.write(named.part(parameters)); });
}

void release_foreign_networks(const learn::Networks& networks) {
  for_each_foreign(networks, [](auto& foreign, auto& /*named*/) { foreign.release(); });
}

bool is_foreign(const learn::NamedNetwork& named) {
  return dynamic_cast<ForeignNetwork*>(named.network.get()) != nullptr;
}

}  // namespace deephinge::python
