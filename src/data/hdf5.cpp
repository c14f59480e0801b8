#include "deephinge/data/hdf5.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>

#include "deephinge/base/file.hpp"
#include "hdf5_handle.hpp"

namespace deephinge::data {

using hdf5::Handle;
using hdf5::Operation;

namespace {

constexpr std::size_t kChunkBytes = 1 << 17;
/// Far above any real array, and below what would overflow a count of bytes.
constexpr double kMostElements = 0x1p40;

hid_t native_type(Element element) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types[static_cast<std::size_t>(element)];
}

Handle unlocked_access(const Operation& operation) {
  auto access = operation.own(H5Pcreate(H5P_FILE_ACCESS));
  operation.check(H5Pset_file_locking(access, false, true));
  return access;
}

std::vector<hsize_t> dimensions_of(const Operation& operation, hid_t array) {
  const auto space = operation.own(H5Dget_space(array));
  std::vector<hsize_t> dimensions(operation.check(H5Sget_simple_extent_ndims(space)));
  operation.check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  if (std::accumulate(dimensions.begin(), dimensions.end(), 1.0, std::multiplies()) > kMostElements) {
    operation.fail("it claims more than 2^40 values");
  }
  return dimensions;
}

template <class Range>
std::size_t product(const Range& sizes, std::size_t skip = 0) {
  return std::accumulate(sizes.begin() + std::min(skip, sizes.size()), sizes.end(), std::size_t{1}, std::multiplies());
}

/// The spaces, in memory and in the file, of `count` elements from row `begin`.
std::pair<Handle, Handle> select_rows(const Operation& operation, hid_t array, std::size_t begin, std::size_t count) {
  auto dimensions = dimensions_of(operation, array);
  const std::size_t width = product(dimensions, 1);
  if (dimensions.empty() || width == 0 || count % width != 0 || begin > dimensions[0] ||
      count / width > dimensions[0] - begin) {
    operation.fail("it has fewer rows or other columns than the rest of the file says");
  }
  std::vector<hsize_t> start(dimensions.size());
  start[0] = begin;
  dimensions[0] = count / width;
  auto space = operation.own(H5Dget_space(array));
  operation.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, dimensions.data(), nullptr));
  return {operation.own(H5Screate_simple(static_cast<int>(dimensions.size()), dimensions.data(), nullptr)),
          std::move(space)};
}

Handle text_type(const Operation& operation, std::size_t size) {
  auto type = operation.own(H5Tcopy(H5T_C_S1));
  operation.check(H5Tset_size(type, size));
  operation.check(H5Tset_cset(type, H5T_CSET_UTF8));
  operation.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

/// Texts of fixed or variable length, as h5py writes either, through `read(type, buffer)`.
template <class Read>
std::vector<std::string> read_stored_texts(const Operation& operation, hid_t type, std::size_t count, Read read) {
  if (H5Tget_class(type) != H5T_STRING) operation.fail("it does not hold text");
  std::vector<std::string> texts;
  if (operation.check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    operation.check(read(type, pointers.data()));
    for (char* text : pointers) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
  } else {
    const std::size_t size = H5Tget_size(type);
    std::string bytes(count * size, '\0');
    operation.check(read(type, bytes.data()));
    for (std::size_t i = 0; i < count; ++i) texts.emplace_back(&bytes[i * size], strnlen(&bytes[i * size], size));
  }
  return texts;
}

void write_attribute(const Operation& operation, hid_t file, const std::string& object, const std::string& name,
                     hid_t type, const void* value) {
  const auto scalar = operation.own(H5Screate(H5S_SCALAR));
  const auto attribute = operation.own(
      H5Acreate_by_name(file, object.c_str(), name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  operation.check(H5Awrite(attribute, type, value));
}

/// An attribute of one value, or no handle if there is none.
Handle open_attribute(const Operation& operation, hid_t file, const std::string& object, const std::string& name) {
  if (operation.check(H5Aexists_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT)) == 0) return {};
  auto attribute = operation.own(H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(operation.own(H5Aget_space(attribute))) != 1) {
    operation.fail("its attribute '" + name + "' must be one value");
  }
  return attribute;
}

/// Empty if the file does not say.
std::string format_of(const Operation& operation, hid_t file) {
  const auto label = open_attribute(operation, file, "/", "format");
  if (label < 0) return {};
  const auto read = [&](hid_t type, void* buffer) { return H5Aread(label, type, buffer); };
  return read_stored_texts(operation, operation.own(H5Aget_type(label)), 1, read).front();
}

}  // namespace

struct Hdf5File::State {
  std::filesystem::path path;
  std::optional<AtomicFile> destination;
  Handle file;
  std::map<std::string, Handle> arrays;  ///< Kept open, and with them their caches of chunks.

  ~State() {
    const auto lock = hdf5::lock_library();
    arrays.clear();
    file = {};
  }

  Operation start(const std::string& name = "") const {
    return Operation(
        fmt::format("{}: cannot {}{}{}", path.string(), destination ? "write" : "read", name.empty() ? "" : " ", name));
  }

  hid_t array(const Operation& operation, const std::string& name) {
    if (!arrays.contains(name)) arrays[name] = operation.own(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    return arrays[name];
  }

  /// Adds rows to an array that grows in chunks with checksums. A small first write gets small chunks.
  void append(const Operation& operation, const std::string& name, hid_t type, const Extent& row, const void* values,
              std::size_t count) {
    const std::size_t width = product(row);
    if (!arrays.contains(name)) {
      std::vector<hsize_t> dimensions{0};
      dimensions.insert(dimensions.end(), row.begin(), row.end());
      auto limits = dimensions;
      auto chunk = dimensions;
      limits[0] = H5S_UNLIMITED;
      const std::size_t most_rows = std::max<std::size_t>(1, kChunkBytes / (width * H5Tget_size(type)));
      chunk[0] = std::min(std::max<std::size_t>(count / width, count == 1 ? 1 : 256), most_rows);
      const int rank = static_cast<int>(dimensions.size());
      const auto links = operation.own(H5Pcreate(H5P_LINK_CREATE));
      const auto layout = operation.own(H5Pcreate(H5P_DATASET_CREATE));
      operation.check(H5Pset_create_intermediate_group(links, 1));
      operation.check(H5Pset_chunk(layout, rank, chunk.data()));
      operation.check(H5Pset_obj_track_times(layout, false));
      if (H5Tget_class(type) == H5T_STRING) operation.check(H5Pset_deflate(layout, 1));
      operation.check(H5Pset_fletcher32(layout));
      const auto space = operation.own(H5Screate_simple(rank, dimensions.data(), limits.data()));
      arrays[name] = operation.own(H5Dcreate2(file, name.c_str(), type, space, links, layout, H5P_DEFAULT));
    }
    if (count == 0) return;
    auto dimensions = dimensions_of(operation, arrays[name]);
    const std::size_t begin = std::exchange(dimensions[0], dimensions[0] + count / width);
    operation.check(H5Dset_extent(arrays[name], dimensions.data()));
    const auto [memory, stored] = select_rows(operation, arrays[name], begin, count);
    operation.check(H5Dwrite(arrays[name], type, memory, stored, H5P_DEFAULT, values));
  }
};

Hdf5File::Hdf5File(std::unique_ptr<State> state) : state_(std::move(state)) {}
Hdf5File::Hdf5File(Hdf5File&& other) noexcept = default;
Hdf5File& Hdf5File::operator=(Hdf5File&& other) noexcept = default;
Hdf5File::~Hdf5File() = default;

Hdf5File Hdf5File::open(const std::filesystem::path& path, std::string_view format, std::int64_t version) {
  Hdf5File result(std::make_unique<State>());
  auto& state = *result.state_;
  state.path = path;
  const auto operation = state.start(fmt::format("as a {} file (HDF5)", format));
  state.file = operation.own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, unlocked_access(operation)));

  const auto found = format_of(operation, state.file);
  if (found.empty()) operation.fail("it has no 'format' attribute");
  if (found != format) operation.fail("it is a " + found + " file");
  const double found_version = result.attribute("/", "version", 0);
  if (!(found_version >= 1 && found_version <= static_cast<double>(version))) {
    operation.fail(fmt::format("it has format version {}, and this release reads up to {}", found_version, version));
  }
  return result;
}

Hdf5File Hdf5File::create(const std::filesystem::path& path, std::string_view format, std::int64_t version) {
  Hdf5File result(std::make_unique<State>());
  auto& state = *result.state_;
  state.path = path;
  state.destination.emplace(path);
  const auto operation = state.start();
  const auto access = unlocked_access(operation);
  if (const Handle old(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
      old >= 0 && format_of(operation, old) != format) {
    operation.fail("that would replace an HDF5 file of another kind; choose another name, or remove it");
  }
  // From 1.10 on, all of a file's own structure has checksums.
  operation.check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  state.file = operation.own(H5Fcreate(state.destination->temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  write_attribute(operation, state.file, "/", "format", text_type(operation, format.size()), format.data());
  write_attribute(operation, state.file, "/", "version", H5T_NATIVE_INT64, &version);
  return result;
}

void Hdf5File::commit() {
  const auto operation = state_->start();
  operation.check(H5Fflush(state_->file, H5F_SCOPE_LOCAL));
  state_->arrays.clear();
  operation.check(H5Fclose(state_->file.release()));
  state_->destination->commit(AtomicFile::Sync::yes);
}

const std::filesystem::path& Hdf5File::path() const { return state_->path; }

bool Hdf5File::has(const std::string& name) const {
  const auto operation = state_->start(name);
  // H5Lexists fails, rather than says no, if a group on the way is missing.
  for (std::size_t end = 0; end != std::string::npos;) {
    end = name.find('/', end + 1);
    if (operation.check(H5Lexists(state_->file, name.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

bool Hdf5File::is_group(const std::string& name) const {
  const auto operation = state_->start(name);
  return H5Iget_type(operation.own(H5Oopen(state_->file, name.c_str(), H5P_DEFAULT))) == H5I_GROUP;
}

std::vector<std::string> Hdf5File::list(const std::string& group) const {
  std::vector<std::string> names;
  if (!has(group)) return names;
  const auto operation = state_->start(group);
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  operation.check(
      H5Literate_by_name(state_->file, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT));
  return names;
}

Extent Hdf5File::extent(const std::string& name) const {
  const auto operation = state_->start(name);
  const auto dimensions = dimensions_of(operation, state_->array(operation, name));
  return {dimensions.begin(), dimensions.end()};
}

std::size_t Hdf5File::rows(const std::string& name) const {
  const auto sizes = extent(name);
  if (sizes.empty()) state_->start(name).fail("it must be an array");
  return sizes.front();
}

std::size_t Hdf5File::elements(const std::string& name) const { return product(extent(name)); }

bool Hdf5File::holds_bytes(const std::string& name) const {
  const auto operation = state_->start(name);
  return H5Tequal(operation.own(H5Dget_type(state_->array(operation, name))), H5T_NATIVE_UINT8) > 0;
}

void Hdf5File::read_elements(const std::string& name, Element element, std::size_t begin, void* values,
                             std::size_t count) const {
  if (count == 0) return;
  const auto operation = state_->start(name);
  const hid_t array = state_->array(operation, name);
  if (H5Tget_class(operation.own(H5Dget_type(array))) == H5T_STRING) {
    operation.fail("it holds text where numbers belong; a dataset lists its texts in /symbols");
  }
  const auto [memory, stored] = select_rows(operation, array, begin, count);
  // By default the library silently clips or truncates a number that does not fit.
  const auto refuse = [](H5T_conv_except_t kind, hid_t, hid_t, void*, void*, void* refused) {
    if (kind == H5T_CONV_EXCEPT_PRECISION) return H5T_CONV_UNHANDLED;
    *static_cast<bool*>(refused) = true;
    return H5T_CONV_ABORT;
  };
  bool refused = false;
  const auto transfer = operation.own(H5Pcreate(H5P_DATASET_XFER));
  operation.check(H5Pset_type_conv_cb(transfer, refuse, &refused));
  const herr_t status = H5Dread(array, native_type(element), memory, stored, transfer, values);
  if (refused) operation.fail("a number in it is out of range, or not a whole number where one is needed");
  operation.check(status);
}

std::vector<std::string> Hdf5File::read_texts(const std::string& name) const {
  const auto operation = state_->start(name);
  const hid_t array = state_->array(operation, name);
  const auto read = [&](hid_t type, void* out) { return H5Dread(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out); };
  const std::size_t count = elements(name);
  if (count == 0) return {};
  return read_stored_texts(operation, operation.own(H5Dget_type(array)), count, read);
}

std::string Hdf5File::read_text(const std::string& name) const {
  auto texts = read_texts(name);
  if (texts.size() != 1) state_->start(name).fail("it must hold one text");
  return std::move(texts.front());
}

double Hdf5File::attribute(const std::string& object, const std::string& name, double fallback) const {
  const auto operation = state_->start(object);
  if (const auto stored = open_attribute(operation, state_->file, object, name); stored >= 0) {
    operation.check(H5Aread(stored, H5T_NATIVE_DOUBLE, &fallback));
  }
  return fallback;
}

void Hdf5File::make_group(const std::string& name) {
  const auto operation = state_->start(name);
  if (!has(name)) operation.own(H5Gcreate2(state_->file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

void Hdf5File::append_elements(const std::string& name, Element element, const Extent& row, const void* values,
                               std::size_t count) {
  const auto operation = state_->start(name);
  state_->append(operation, name, native_type(element), row, values, count);
}

void Hdf5File::write_texts(const std::string& name, std::span<const std::string> texts) {
  std::size_t size = 1;
  for (const auto& text : texts) size = std::max(size, text.size());
  const auto operation = state_->start(name);
  const auto type = text_type(operation, size);
  // Texts of fixed length, because those of variable length lie in a heap without checksums.
  const std::size_t batch = std::max<std::size_t>(1, kChunkBytes / size);
  do {
    const auto some = texts.first(std::min(batch, texts.size()));
    std::string padded(some.size() * size, '\0');
    for (std::size_t i = 0; i < some.size(); ++i) some[i].copy(&padded[i * size], size);
    state_->append(operation, name, type, {}, padded.data(), some.size());
    texts = texts.subspan(some.size());
  } while (!texts.empty());
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double value) {
  const auto operation = state_->start(object);
  write_attribute(operation, state_->file, object, name, H5T_NATIVE_DOUBLE, &value);
}

}  // namespace deephinge::data
