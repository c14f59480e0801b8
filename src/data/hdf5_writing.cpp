// Making and writing an HDF5 file.
#include "hdf5_state.hpp"

namespace deephinge::data {

using hdf5::Handle;
using hdf5::Operation;

namespace {

constexpr std::size_t kChunkBytes = 1 << 17;

Handle text_type(const Operation& operation, std::size_t size) {
  auto type = operation.own(H5Tcopy(H5T_C_S1));
  operation.check(H5Tset_size(type, size));
  operation.check(H5Tset_cset(type, H5T_CSET_UTF8));
  operation.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

void write_attribute(const Operation& operation, hid_t file, const std::string& object, const std::string& name,
                     hid_t type, const void* value) {
  const auto scalar = operation.own(H5Screate(H5S_SCALAR));
  const auto attribute = operation.own(
      H5Acreate_by_name(file, object.c_str(), name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  operation.check(H5Awrite(attribute, type, value));
}

/// An empty array that grows in chunks with checksums. A small first write, of `count` elements, gets small chunks.
Handle create_array(const Operation& operation, hid_t file, const std::string& name, hid_t type, const Extent& row,
                    std::size_t count) {
  std::vector<hsize_t> dimensions{0};
  dimensions.insert(dimensions.end(), row.begin(), row.end());
  auto limits = dimensions;
  auto chunk = dimensions;
  limits[0] = H5S_UNLIMITED;
  const std::size_t width = hdf5::product(row);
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
  return operation.own(H5Dcreate2(file, name.c_str(), type, space, links, layout, H5P_DEFAULT));
}

}  // namespace

void Hdf5File::State::append(const Operation& operation, const std::string& name, hid_t type, const Extent& row,
                             const void* values, std::size_t count) {
  if (!arrays.contains(name)) arrays[name] = create_array(operation, file, name, type, row, count);
  if (count == 0) return;
  auto dimensions = dimensions_of(operation, arrays[name]);
  const std::size_t begin = std::exchange(dimensions[0], dimensions[0] + count / hdf5::product(row));
  operation.check(H5Dset_extent(arrays[name], dimensions.data()));
  const auto [memory, stored] = select_rows(operation, arrays[name], begin, count);
  operation.check(H5Dwrite(arrays[name], type, memory, stored, H5P_DEFAULT, values));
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

void Hdf5File::make_group(const std::string& name) {
  const auto operation = state_->start(name);
  if (!has(name)) operation.own(H5Gcreate2(state_->file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

void Hdf5File::append_elements(const std::string& name, Element element, const Extent& row, const void* values,
                               std::size_t count) {
  const auto operation = state_->start(name);
  state_->append(operation, name, hdf5::native_type(element), row, values, count);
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
