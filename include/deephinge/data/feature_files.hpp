// Features with the ids of their entities, from a folder of images, a NumPy array or a text table.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"
#include "deephinge/data/features.hpp"

namespace deephinge::data {

inline constexpr std::size_t kMaxFeatureWidth = 1 << 24;             ///< The numbers of one entity.
inline constexpr std::size_t kMaxImagePixels = 1 << 26;              ///< Of one image, before it is resized.
inline constexpr std::size_t kMaxImageBytes = std::size_t{1} << 34;  ///< Of a folder's images, once decoded.

struct EntityFeatures {
  Table ids;  ///< For each row of the features, all the predicate's arguments but the class. Values are ignored.
  Features features;
  std::string origin;  ///< For messages: a path, or words such as "the array".
};

/// The ids 0, 1, 2 and so on.
Table row_numbers(std::size_t rows);

/// Throws InputError, naming the predicate and the entity, unless there is one distinct id for each row and every
/// number is finite.
void require_sound(const EntityFeatures& entities, const rules::Predicate& predicate, const Symbols& symbols);

/// An entity for a message: 'a', or ('a', 'b').
std::string entity_text(std::span<const Constant> id, const Symbols& symbols);

struct ImageSize {
  std::size_t channels = 1;  ///< 1 for grey, 3 for colour.
  std::size_t height = 1;
  std::size_t width = 1;

  bool operator==(const ImageSize&) const = default;
};

/// The PNG and JPEG files of a folder, in the order of their names, decoded on all threads to values from 0 to 1. An id
/// is a file's name without its ending. Images are converted and stretched to `size`; without it, they must be equally
/// large, and are in colour if any is.
EntityFeatures read_image_folder(const std::filesystem::path& folder, const rules::Predicate& predicate,
                                 std::optional<ImageSize> size, Symbols& symbols, const Warn& warn);

/// A .npy file whose first axis counts the entities. Unsigned bytes with three or four axes are images, and are divided
/// by 255; other numbers stay as they are.
EntityFeatures read_feature_array(const std::filesystem::path& path, const rules::Predicate& predicate);

/// Rows of ids and then numbers, read on all threads and kept sparse if most are zero. If `unlabelled_width` is given,
/// rows have that many numbers and perhaps one more, a label, which is left out.
EntityFeatures read_feature_table(const std::filesystem::path& path, const rules::Predicate& predicate,
                                  std::optional<std::size_t> unlabelled_width, Symbols& symbols, const Warn& warn);

}  // namespace deephinge::data
