// The networks section. Whether the layers' shapes fit one another is for the network to say.
#include <algorithm>
#include <charconv>

#include "sections.hpp"

namespace deephinge::project {
namespace {

using Layer = neural::LayerSpec;

constexpr std::size_t kLargestExtent = 1 << 24;

/// The setting that may also stand alone, as in {dense: 10}.
const Value& main_setting(const Value& settings, std::string_view key) {
  return settings.kind == Value::Kind::scalar ? settings : settings.require(key);
}

void allow_settings(const Value& settings, std::initializer_list<std::string> keys) {
  if (settings.kind != Value::Kind::scalar) settings.allow_keys(keys);
}

double read_rate(const Value& value) {
  double rate = -1;
  const char* end = value.text.data() + value.text.size();
  if (std::from_chars(value.text.data(), end, rate).ptr != end || std::clamp(rate, 0.0, 1.0) != rate || rate == 1) {
    value.fail_expecting("a rate that is at least 0 and below 1");
  }
  return rate;
}

void read_settings(const Value& settings, Layer& layer) {
  switch (layer.kind) {
    case Layer::Kind::convolution:
      settings.allow_keys({"channels", "kernel", "stride", "padding", "name"});
      layer.size = settings.require("channels").count(1, kLargestExtent);
      layer.kernel = settings.require("kernel").count(1, kLargestExtent);
      break;
    case Layer::Kind::max_pool:
    case Layer::Kind::average_pool:
      allow_settings(settings, {"kernel", "stride", "padding", "name"});
      layer.kernel = main_setting(settings, "kernel").count(1, kLargestExtent);
      break;
    case Layer::Kind::dense:
      allow_settings(settings, {"units", "name"});
      layer.size = main_setting(settings, "units").count(1, kLargestExtent);
      break;
    case Layer::Kind::dropout:
      allow_settings(settings, {"rate", "name"});
      layer.rate = read_rate(main_setting(settings, "rate"));
      break;
    default:
      settings.allow_keys({"name"});
  }
  if (const Value* stride = settings.find("stride")) layer.stride = stride->count(1, kLargestExtent);
  if (const Value* padding = settings.find("padding")) layer.padding = padding->count(0, kLargestExtent);
  if (const Value* name = settings.find("name")) layer.name = name->scalar("a name");
}

Layer read_layer(const Value& value) {
  const bool bare = value.kind == Value::Kind::scalar;
  if (!bare && (value.kind != Value::Kind::map || value.items.size() != 1)) {
    value.fail_expecting("one layer, such as relu or {dense: 10}");
  }
  const Value kind = bare ? value : value.items[0].name();
  // In the order of Layer::Kind.
  const std::size_t position = kind.choice(
      "layer", {"convolution", "max-pool", "average-pool", "dense", "relu", "dropout", "softmax", "sigmoid"});
  Layer layer{.kind = static_cast<Layer::Kind>(position), .where = kind.where()};
  const Value no_settings{Value::Kind::null, value.places, value.offset};
  read_settings(bare ? no_settings : value.items[0], layer);
  return layer;
}

neural::Shape read_shape(const Value& value) {
  if (value.kind == Value::Kind::scalar) return {value.count(1, kLargestExtent), 1, 1};
  if (value.kind != Value::Kind::list || value.items.size() != 3) {
    value.fail("the input's shape is three numbers, [channels, height, width], or one for a flat row");
  }
  const auto extent = [&](std::size_t axis) { return value.items[axis].count(1, kLargestExtent); };
  const neural::Shape shape{extent(0), extent(1), extent(2)};
  if (shape.height * shape.width > kLargestExtent / shape.channels) {
    value.fail("an input has at most {} numbers", kLargestExtent);
  }
  return shape;
}

}  // namespace

void read_networks(const Value& section, Config& config) {
  for (const auto& entry : section.map("a map of networks by name")) {
    entry.allow_keys({"input", "layers", "weights", "external"});
    NetworkConfig& network = config.networks[entry.key];
    network.where = entry.name().where();
    if (const Value* input = entry.find("input")) network.input = read_shape(*input);
    if (const Value* weights = entry.find("weights")) network.weights = read_path(*weights, config.source);
    if (const Value* external = entry.find("external"); external != nullptr && external->flag()) {
      if (const Value* layers = entry.find("layers")) layers->name().fail("an external network has no layers here");
      continue;
    }
    for (const auto& layer : entry.require("layers").list("a list of layers")) {
      network.spec.layers.push_back(read_layer(layer));
    }
    if (network.spec.layers.empty()) entry.name().fail("a network needs at least one layer");
  }
}

}  // namespace deephinge::project
