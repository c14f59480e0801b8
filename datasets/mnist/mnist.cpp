#include "deephinge/datasets/mnist.hpp"

#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>

#include "deephinge/base/error.hpp"
#include "deephinge/base/file.hpp"

namespace deephinge::datasets {
namespace {

/// An array of unsigned bytes: two zeros, 8 for the type, the number of axes, each axis's length as a big-endian
/// 32-bit number, and the values.
struct Idx {
  std::filesystem::path path;
  std::vector<std::size_t> shape;
  std::vector<std::uint8_t> values;
};

std::filesystem::path find_idx(const std::filesystem::path& folder, std::string_view stem, std::size_t axes) {
  for (const char* place : {"", "raw", "MNIST/raw"}) {
    for (const char separator : {'-', '.'}) {
      for (const char* ending : {"", ".gz"}) {
        auto path = folder / place / fmt::format("{}{}idx{}-ubyte{}", stem, separator, axes, ending);
        if (std::filesystem::is_regular_file(path)) return path;
      }
    }
  }
  throw InputError("{}: there is no {}-idx{}-ubyte here, gzipped or not", folder.string(), stem, axes);
}

Idx read_idx(const std::filesystem::path& folder, std::string_view stem, std::size_t axes) {
  Idx idx{find_idx(folder, stem, axes)};
  const auto bytes = read_file(idx.path);
  const std::size_t header = 4 + 4 * axes;
  if (bytes.size() < header || !bytes.starts_with(std::string{0, 0, 8, static_cast<char>(axes)})) {
    throw InputError("{}: this is not an IDX file of {}", idx.path.string(), axes == 1 ? "labels" : "images");
  }
  double promised = 1;
  for (std::size_t at = 4; at < header; at += 4) {
    std::size_t length = 0;
    for (const char byte : bytes.substr(at, 4)) length = length << 8 | static_cast<std::uint8_t>(byte);
    idx.shape.push_back(length);
    promised *= static_cast<double>(length);
  }
  if (promised == 0 || promised != static_cast<double>(bytes.size() - header)) {
    throw InputError("{}: the file is truncated or damaged: its header promises {} values, and it has {}",
                     idx.path.string(), promised, bytes.size() - header);
  }
  idx.values.assign(bytes.begin() + static_cast<std::ptrdiff_t>(header), bytes.end());
  return idx;
}

Images read_images(const std::filesystem::path& folder, const std::string& part) {
  auto images = read_idx(folder, part + "-images", 3);
  auto labels = read_idx(folder, part + "-labels", 1);
  if (images.shape[0] != labels.shape[0]) {
    throw InputError("{}: it has {} labels for {} images", labels.path.string(), labels.shape[0], images.shape[0]);
  }
  if (const int largest = std::ranges::max(labels.values); largest >= kDigits) {
    throw InputError("{}: it has a label {}; labels must be from 0 to 9", labels.path.string(), largest);
  }
  return {{.storage = data::Features::Storage::bytes,
           .shape = {1, images.shape[1], images.shape[2]},
           .bytes = std::move(images.values),
           .scale = 1.0F / 255},
          std::move(labels.values)};
}

}  // namespace

Mnist read_mnist(const std::filesystem::path& folder) {
  Mnist mnist;
  tbb::parallel_invoke([&] { mnist.train = read_images(folder, "train"); },
                       [&] { mnist.test = read_images(folder, "t10k"); });
  if (mnist.train.pixels.shape != mnist.test.pixels.shape) {
    throw InputError("{}: the training and test images differ in size", folder.string());
  }
  return mnist;
}

}  // namespace deephinge::datasets
