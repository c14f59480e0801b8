// The file: the length of a JSON header in 8 little-endian bytes, the header, and the tensors' bytes.
#include "deephinge/project/safetensors.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "deephinge/base/file.hpp"
#include "deephinge/data/packed_numbers.hpp"
#include "deephinge/rules/places.hpp"

namespace deephinge::project {
namespace {

constexpr std::size_t kLengthBytes = 8;
static_assert(std::endian::native == std::endian::little);

std::optional<data::NumberType> number_type(const std::string& dtype) {
  using Kind = data::NumberType::Kind;
  if (dtype == "BF16") return {{Kind::brain_float, 2}};
  if (dtype == "BOOL") return {{Kind::natural, 1}};
  for (const auto& [letter, kind] : {std::pair('F', Kind::real), {'I', Kind::integer}, {'U', Kind::natural}}) {
    for (std::size_t bytes = kind == Kind::real ? 2 : 1; bytes <= 8; bytes *= 2) {
      if (dtype == letter + std::to_string(8 * bytes)) return {{kind, bytes}};
    }
  }
  return {};
}

/// `unclaimed` counts down the bytes that no tensor has had, so that overlapping tensors cannot multiply a file's size.
TensorValues read_tensor(const std::string& name, const nlohmann::json& entry, std::string_view bytes,
                         std::size_t& unclaimed, const Location& where) {
  const auto dtype = entry.at("dtype").get<std::string>();
  const auto type = number_type(dtype);
  if (!type) {
    throw InputError(where, "{} has the type {}; convert it to F16, BF16, F32 or F64", rules::quote(name),
                     rules::quote(dtype));
  }
  const auto shape = entry.at("shape").get<std::vector<std::size_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
  auto size = static_cast<double>(type->bytes);
  for (const std::size_t extent : shape) size *= static_cast<double>(extent);
  if (begin > end || end > bytes.size() || end - begin > unclaimed || static_cast<double>(end - begin) != size) {
    throw InputError(where, "the bytes of {} do not fit its shape; the file is truncated or damaged",
                     rules::quote(name));
  }
  unclaimed -= end - begin;
  return {shape, data::unpack_numbers(bytes.substr(begin, end - begin), *type)};
}

}  // namespace

StateDict read_safetensors(const std::filesystem::path& path) {
  const std::string file = read_file(path);
  const Location where{path.string()};
  std::uint64_t length = UINT64_MAX;
  if (file.size() >= kLengthBytes) std::memcpy(&length, file.data(), kLengthBytes);
  if (length > kMaxSafetensorsHeader || kLengthBytes + length > file.size()) {
    throw InputError(
        where, "this is no safetensors file; write one by safetensors.torch.save_file(module.state_dict(), path)");
  }
  const auto bytes = std::string_view(file).substr(kLengthBytes + length);
  try {
    const auto header = nlohmann::json::parse(file.substr(kLengthBytes, length));
    StateDict tensors;
    std::size_t unclaimed = bytes.size();
    for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
      if (name != "__metadata__") tensors[name] = read_tensor(name, entry, bytes, unclaimed, where);
    }
    return tensors;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(where, "the safetensors header is damaged: {}", rules::quote(error.what()));
  }
}

void write_safetensors(const std::filesystem::path& path, const StateDict& tensors) {
  nlohmann::json header{{"__metadata__", {{"format", "pt"}}}};
  std::string bytes;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = bytes.size();
    bytes.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size() * sizeof(float));
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, bytes.size()}}};
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.append(-text.size() % kLengthBytes, ' ');  // Aligns the tensors, for readers that map the file.
  const std::uint64_t length = text.size();
  AtomicFile file(path);
  file.append({reinterpret_cast<const char*>(&length), kLengthBytes});
  file.append(text);
  file.append(bytes);
  file.commit(AtomicFile::Sync::no);
}

}  // namespace deephinge::project
