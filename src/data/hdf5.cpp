// Opening and reading.
#include "deephinge/data/hdf5.hpp"

#include <algorithm>
#include <cstring>

#include "hdf5_state.hpp"

namespace deephinge::data {

using hdf5::Handle;
using hdf5::Operation;

namespace {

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

/// An attribute of one value, or no handle if there is none.
Handle open_attribute(const Operation& operation, hid_t file, const std::string& object, const std::string& name) {
  if (operation.check(H5Aexists_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT)) == 0) return {};
  auto attribute = operation.own(H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(operation.own(H5Aget_space(attribute))) != 1) {
    operation.fail("its attribute '" + name + "' must be one value");
  }
  return attribute;
}

}  // namespace

std::string hdf5::format_of(const Operation& operation, hid_t file) {
  const auto label = open_attribute(operation, file, "/", "format");
  if (label < 0) return {};
  const auto read = [&](hid_t type, void* buffer) { return H5Aread(label, type, buffer); };
  return read_stored_texts(operation, operation.own(H5Aget_type(label)), 1, read).front();
}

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

std::size_t Hdf5File::elements(const std::string& name) const { return hdf5::product(extent(name)); }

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
  const herr_t status = H5Dread(array, hdf5::native_type(element), memory, stored, transfer, values);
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

}  // namespace deephinge::data
