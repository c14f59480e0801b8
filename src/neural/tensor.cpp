// Between the stored order of parameters and PyTorch's.
#include "deephinge/neural/network.hpp"
#include "require.hpp"

namespace deephinge::neural {
namespace {

/// Calls `visit` with each value's place in the flat vector, in PyTorch's order: [output][channel][pixel].
template <class Visit>
void for_each_place(const Tensor& tensor, std::size_t parameter_count, const Visit& visit) {
  require(tensor.offset + tensor.size <= parameter_count, "a tensor lies outside the parameters");
  if (tensor.input_channels == 0) {
    for (std::size_t i = 0; i < tensor.size; ++i) visit(tensor.offset + i);
    return;
  }
  const std::size_t outputs = tensor.shape.front();
  const std::size_t channels = tensor.input_channels;
  const std::size_t area = tensor.size / outputs / channels;
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t pixel = 0; pixel < area; ++pixel) {
        visit(tensor.offset + (pixel * channels + channel) * outputs + output);
      }
    }
  }
}

}  // namespace

std::vector<float> export_tensor(const Tensor& tensor, std::span<const float> parameters) {
  std::vector<float> values;
  values.reserve(tensor.size);
  for_each_place(tensor, parameters.size(), [&](std::size_t place) { values.push_back(parameters[place]); });
  return values;
}

void import_tensor(const Tensor& tensor, std::span<const float> values, std::span<float> parameters) {
  require(values.size() == tensor.size, "import_tensor needs one value for each of the tensor's");
  auto value = values.begin();
  for_each_place(tensor, parameters.size(), [&](std::size_t place) { parameters[place] = *value++; });
}

}  // namespace deephinge::neural
