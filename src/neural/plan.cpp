#include "plan.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

namespace deephinge::neural {
namespace {

using Kind = LayerSpec::Kind;

constexpr std::size_t layer_limit = 1000;
constexpr std::size_t value_limit = std::size_t{1} << 24;  // In one row of one layer.
constexpr std::size_t total_value_limit = std::size_t{1} << 26;
constexpr std::size_t parameter_limit = std::size_t{1} << 28;

/// A group of images has about this many output pixels: enough to repay the set-up, few enough to stay in the cache.
constexpr std::size_t group_pixels = 256;
constexpr std::size_t largest_group = 16;

/// Whether the product is at most the limit, without overflow.
bool fits(std::initializer_list<std::size_t> factors, std::size_t limit) {
  double product = 1;
  for (const std::size_t factor : factors) product *= static_cast<double>(factor);
  return product <= static_cast<double>(limit);
}

std::string describe(Shape shape) { return fmt::format("{}x{}x{}", shape.channels, shape.height, shape.width); }

void check_size(Shape shape, const Location& where) {
  if (shape.channels == 0 || shape.height == 0 || shape.width == 0) {
    throw InputError(where, "a row of shape {} has no values; every size must be at least 1", describe(shape));
  }
  if (!fits({shape.channels, shape.height, shape.width}, value_limit)) {
    throw InputError(where, "a row of shape {} is over the limit of {} values; make it smaller", describe(shape),
                     value_limit);
  }
}

Window make_window(const LayerSpec& layer, Shape input) {
  const bool pools = layer.kind != Kind::convolution;
  if (layer.kernel == 0) throw InputError(layer.where, "this layer needs a kernel of at least 1");
  if (std::max({layer.kernel, layer.stride, layer.padding}) > value_limit) {
    throw InputError(layer.where, "kernel, stride and padding must each be at most {}", value_limit);
  }
  if (pools && 2 * layer.padding > layer.kernel) {
    throw InputError(layer.where, "a pool's padding must be at most half of its kernel, {}; found {}", layer.kernel,
                     layer.padding);
  }
  const Shape padded{input.channels, input.height + 2 * layer.padding, input.width + 2 * layer.padding};
  check_size(padded, layer.where);
  if (layer.kernel > std::min(padded.height, padded.width)) {
    throw InputError(layer.where, "a kernel of {} does not fit this layer's input of {}; use a smaller one or padding",
                     layer.kernel, describe(input));
  }
  const std::size_t default_stride = pools ? layer.kernel : 1;
  return {input, layer.kernel, layer.stride == 0 ? default_stride : layer.stride, layer.padding};
}

void tabulate_patches(Stage& stage) {
  const Window& window = stage.window;
  const std::size_t channels = window.input.channels;
  const std::size_t images_that_fit = value_limit / window.padded.size();
  stage.group = std::min({divide_up(group_pixels, window.origins.size()), largest_group, images_that_fit});
  for (std::size_t image = 0; image < stage.group; ++image) {
    for (const std::size_t origin : window.origins) {
      stage.patches.push_back(image * pitch_for(window.padded.size()) + origin * channels);
    }
  }
  for (const std::size_t tap : window.taps) {
    for (std::size_t channel = 0; channel < channels; ++channel) stage.patch_values.push_back(tap * channels + channel);
  }
}

void add_parameters(const LayerSpec& layer, std::vector<std::size_t> weight_shape, Stage& stage, Plan& plan) {
  if (!fits({stage.fan_in + 1, layer.size}, parameter_limit - plan.parameter_count)) {
    throw InputError(layer.where, "this layer takes the network over the limit of {} parameters; make it smaller",
                     parameter_limit);
  }
  const std::string weight_name = layer.name + ".weight";
  if (std::ranges::count(plan.tensors, weight_name, &Tensor::name) > 0) {
    throw InputError(layer.where, "two layers are named '{}'; rename one", layer.name);
  }
  const std::size_t weights = stage.fan_in * layer.size;
  stage.first_parameter = plan.parameter_count;
  plan.tensors.push_back({weight_name, std::move(weight_shape), stage.first_parameter, weights, stage.input.channels});
  plan.tensors.push_back({layer.name + ".bias", {layer.size}, stage.first_parameter + weights, layer.size});
  plan.parameter_count += weights + layer.size;
  plan.multiplications += weights * pixels(stage.output);
}

Stage make_stage(const LayerSpec& layer, Shape input, Plan& plan) {
  Stage stage{.kind = layer.kind, .number = plan.stages.size(), .input = input, .output = input};
  if (layer.kind == Kind::dense) {
    stage.output = {layer.size, 1, 1};
    check_size(stage.output, layer.where);
    stage.fan_in = input.size();
    add_parameters(layer, {layer.size, stage.fan_in}, stage, plan);
  } else if (layer.kind == Kind::convolution) {
    stage.window = make_window(layer, input);
    stage.output = {layer.size, stage.window.output.height, stage.window.output.width};
    check_size(stage.output, layer.where);
    stage.fan_in = input.channels * layer.kernel * layer.kernel;
    add_parameters(layer, {layer.size, input.channels, layer.kernel, layer.kernel}, stage, plan);
    tabulate_patches(stage);
  } else if (layer.kind == Kind::max_pool || layer.kind == Kind::average_pool) {
    stage.window = make_window(layer, input);
    stage.output = stage.window.output;
  } else if (layer.kind == Kind::dropout) {
    stage.rate = static_cast<float>(layer.rate);
    if (!(stage.rate >= 0 && stage.rate < 1)) {
      throw InputError(layer.where, "a dropout rate must be at least 0 and below 1; found {}", layer.rate);
    }
  }
  return stage;
}

/// Names the layers, and moves each ReLU behind a max-pool that follows it: the two commute, and it has less to do.
std::vector<LayerSpec> prepare_layers(std::vector<LayerSpec> layers) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].name.empty()) layers[i].name = std::to_string(i);
    if (i > 0 && layers[i - 1].kind == Kind::relu && layers[i].kind == Kind::max_pool) {
      std::swap(layers[i - 1], layers[i]);
    }
  }
  return layers;
}

void append_stage(Stage stage, Plan& plan) {
  Stage* last = plan.stages.empty() ? nullptr : &plan.stages.back();
  if (last && last->kind == Kind::convolution && !last->pool && stage.kind == Kind::max_pool &&
      stage.window.padding == 0) {
    last->output = stage.output;
    last->pool = std::move(stage.window);
    return;
  }
  // Sigmoid and softmax need their outputs again. A ReLU needs only the signs of those that dropout keeps.
  const bool needed_again = last && (last->kind == Kind::sigmoid || last->kind == Kind::softmax);
  const bool in_place = (stage.kind == Kind::relu || stage.kind == Kind::dropout) && !needed_again;
  stage.source = last ? last->target : 0;
  stage.target = in_place ? stage.source : stage.source + 1;
  plan.stages.push_back(std::move(stage));
}

}  // namespace

Plan make_plan(const NetworkSpec& spec, Shape input) {
  if (spec.layers.empty()) throw InputError("a network needs at least one layer");
  if (spec.layers.size() > layer_limit) {
    throw InputError(spec.layers[layer_limit].where, "a network may have at most {} layers", layer_limit);
  }
  check_size(input, spec.layers.front().where);
  Plan plan{.input = input};
  std::size_t values = 0;
  for (const LayerSpec& layer : prepare_layers(spec.layers)) {
    Stage stage = make_stage(layer, plan.stages.empty() ? input : plan.stages.back().output, plan);
    values += stage.output.size() + stage.window.taps.size();
    if (values > total_value_limit) {
      throw InputError(layer.where, "the layers up to this one hold over {} values a row; make them fewer or smaller",
                       total_value_limit);
    }
    append_stage(std::move(stage), plan);
  }
  plan.values = input.size() + values;
  const auto first = std::ranges::find_if(plan.stages, [](const Stage& stage) { return stage.kind != Kind::dropout; });
  plan.takes_sparse = first != plan.stages.end() && first->kind == Kind::dense;
  return plan;
}

}  // namespace deephinge::neural
