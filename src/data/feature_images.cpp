// Folders of PNG and JPEG images.
#include <absl/strings/ascii.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>

#include "deephinge/base/file.hpp"
#include "deephinge/data/table_file.hpp"
#include "entity_features.hpp"

namespace deephinge::data {
namespace {

struct ImageFile {
  std::filesystem::path path;
  std::string packed;
  ImageSize size;
  std::string problem;  ///< Kept until all are read, so that the first is reported however the threads ran.

  const stbi_uc* bytes() const { return reinterpret_cast<const stbi_uc*>(packed.data()); }
};

std::vector<ImageFile> list_images(const std::filesystem::path& folder, const std::string& predicate,
                                   const Warn& warn) {
  std::vector<ImageFile> images;
  std::vector<std::string> others;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    const std::string ending = absl::AsciiStrToLower(entry.path().extension().string());
    if (name.starts_with('.')) continue;
    if (ending == ".png" || ending == ".jpg" || ending == ".jpeg") {
      images.push_back({entry.path()});
    } else {
      others.push_back(name);
    }
  }
  if (error) throw InputError("{}: cannot read the images of {}: {}", folder.string(), predicate, error.message());
  if (images.empty()) {
    throw InputError("{}: there are no .png, .jpg or .jpeg files for {}; folders inside this one are not read",
                     folder.string(), predicate);
  }
  if (!others.empty()) {
    warn(fmt::format("{}: skipped what is no PNG or JPEG image of {}: '{}'{}", folder.string(), predicate,
                     std::ranges::min(others),
                     others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : ""));
  }
  std::ranges::sort(images, {}, [](const ImageFile& image) -> const std::string& { return image.path.native(); });
  return images;
}

/// Reads the file and its header. Returns what is wrong, if anything.
std::string open_image(ImageFile& image) {
  if (std::error_code error; !std::filesystem::is_regular_file(image.path, error)) return "is not a file";
  try {
    image.packed = read_file(image.path);
  } catch (const InputError& failure) {
    return fmt::format("cannot be read ({})", failure.what());
  }
  // The library knows more formats, whose decoders are less well tried.
  if (!image.packed.starts_with("\x89PNG") && !image.packed.starts_with("\xFF\xD8")) return "is no PNG or JPEG file";
  int width = 0;
  int height = 0;
  int channels = 0;
  if (image.packed.size() > INT32_MAX ||
      stbi_info_from_memory(image.bytes(), static_cast<int>(image.packed.size()), &width, &height, &channels) == 0) {
    return "is damaged or too large";
  }
  image.size = {channels < 3 ? 1U : 3U, static_cast<std::size_t>(height), static_cast<std::size_t>(width)};
  if (image.size.height * image.size.width <= kMaxImagePixels) return "";
  return fmt::format("has {} x {} pixels; the limit is {}", width, height, kMaxImagePixels);
}

/// Fills `planes`, channel after channel. Returns what is wrong, if anything.
std::string decode_image(ImageFile& image, ImageSize size, std::span<std::uint8_t> planes) {
  const auto channels = static_cast<int>(size.channels);
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(image.bytes(), static_cast<int>(image.packed.size()), &width, &height, nullptr, channels),
      stbi_image_free);
  image.packed = std::string();
  if (!decoded) return fmt::format("is damaged ({})", stbi_failure_reason());
  const stbi_uc* pixels = decoded.get();
  std::vector<stbi_uc> resized;
  if (image.size.height != size.height || image.size.width != size.width) {
    resized.resize(planes.size());
    if (stbir_resize_uint8(pixels, width, height, 0, resized.data(), static_cast<int>(size.width),
                           static_cast<int>(size.height), 0, channels) == 0) {
      return "cannot be resized";
    }
    pixels = resized.data();
  }
  const std::size_t area = size.height * size.width;
  for (std::size_t channel = 0; channel < size.channels; ++channel) {
    for (std::size_t i = 0; i < area; ++i) planes[channel * area + i] = pixels[i * size.channels + channel];
  }
  return "";
}

[[noreturn]] void refuse_image(const ImageFile& image, const std::string& predicate, std::string_view problem) {
  throw InputError("{}: the image of {}'s entity '{}' {}", image.path.string(), predicate, image.path.stem().string(),
                   problem);
}

template <class Step>
void for_each_image(std::vector<ImageFile>& images, const std::string& predicate, const Step& step) {
  tbb::parallel_for(std::size_t{0}, images.size(), [&](std::size_t i) { images[i].problem = step(i); });
  for (const auto& image : images) {
    if (!image.problem.empty()) refuse_image(image, predicate, image.problem);
  }
}

ImageSize common_size(std::span<const ImageFile> images, const std::string& predicate) {
  ImageSize common = images[0].size;
  for (const auto& image : images) {
    common.channels = std::max(common.channels, image.size.channels);
    if (image.size.height == common.height && image.size.width == common.width) continue;
    refuse_image(image, predicate,
                 fmt::format("is {} high and {} wide, but {} is {} and {}; to have all resized, give the network "
                             "input: [channels, height, width]",
                             image.size.height, image.size.width, images[0].path.filename().string(), common.height,
                             common.width));
  }
  return common;
}

}  // namespace

EntityFeatures read_image_folder(const std::filesystem::path& folder, const rules::Predicate& predicate,
                                 std::optional<ImageSize> size, Symbols& symbols, const Warn& warn) {
  require_single_id(folder, predicate, "a file's name");
  auto images = list_images(folder, predicate.name, warn);
  EntityFeatures read{.ids = {.arity = 1}, .origin = folder.string()};
  const rules::Predicate entity = entity_predicate(predicate);
  for (const auto& image : images) {
    const std::string stem = image.path.stem().string();
    const std::string_view id = stem;
    if (const auto problem = add_row({&id, 1}, entity, {}, read.ids, symbols)) {
      throw InputError("{}: a file's name is its id, and {}", image.path.string(), *problem);
    }
  }
  for_each_image(images, predicate.name, [&](std::size_t i) { return open_image(images[i]); });
  const ImageSize chosen = size ? *size : common_size(images, predicate.name);
  read.features = {.storage = Features::Storage::bytes,
                   .shape = {chosen.channels, chosen.height, chosen.width},
                   .scale = 1.0F / 255};
  const std::size_t width = read.features.width();
  if (width > kMaxFeatureWidth || width * images.size() > kMaxImageBytes) {
    throw InputError(
        "{}: the images of {} have {} values each, and may have {} each and {} GiB in all; give the "
        "network a smaller input: [channels, height, width]",
        read.origin, predicate.name, width, kMaxFeatureWidth, kMaxImageBytes >> 30);
  }
  read.features.bytes.resize(width * images.size());
  for_each_image(images, predicate.name, [&](std::size_t i) {
    return decode_image(images[i], chosen, std::span(read.features.bytes).subspan(i * width, width));
  });
  return read;
}

}  // namespace deephinge::data
