#include "deephinge/base/file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "deephinge/base/error.hpp"

namespace deephinge {
namespace {

void require_written(bool succeeded, const std::filesystem::path& path) {
  if (!succeeded) throw InputError("{}: cannot write: {}", path.string(), std::strerror(errno));
}

/// The rename would put a file in the place of a device or a pipe, or of a link to a stream, such as /dev/stdout.
std::filesystem::path replaceable(std::filesystem::path path) {
  std::error_code absent;
  const auto status = std::filesystem::status(path, absent);
  if ((exists(status) && !is_regular_file(status)) ||
      std::filesystem::read_symlink(path, absent).native().starts_with("/proc/")) {
    throw InputError("{}: cannot write: this is a folder, a device or a pipe; name a file", path.string());
  }
  return path;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw InputError("{}: cannot read: {}", path.string(), std::strerror(errno));
  std::error_code no_size;
  const auto stored = std::filesystem::file_size(path, no_size);
  std::string bytes(no_size ? 4096 : stored + 1, '\0');
  std::size_t used = 0;
  while (const std::size_t count = gzfread(bytes.data() + used, 1, bytes.size() - used, file.get())) {
    used += count;
    if (used == bytes.size()) bytes.resize(2 * used);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw InputError("{}: cannot read: {}", path.string(), std::strerror(errno));
  if (status != Z_OK) throw InputError("{}: the gzip data is truncated or damaged", path.string());
  bytes.resize(used);
  return bytes;
}

AtomicFile::AtomicFile(std::filesystem::path destination)
    : destination_(replaceable(std::move(destination))),
      temporary_(destination_.string() + fmt::format(".{}.partial", getpid())),
      descriptor_(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  require_written(descriptor_ >= 0, destination_);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  unlink(temporary_.c_str());
}

void AtomicFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = write(descriptor_, bytes.data(), bytes.size());
    require_written(count >= 0 || errno == EINTR, destination_);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void AtomicFile::commit(Sync sync) {
  if (sync == Sync::yes) require_written(fsync(descriptor_) == 0, destination_);
  require_written(close(std::exchange(descriptor_, -1)) == 0, destination_);
  require_written(rename(temporary_.c_str(), destination_.c_str()) == 0, destination_);
  if (sync == Sync::no) return;
  // The new name is safe only once its folder is synced too.
  descriptor_ = open(std::filesystem::absolute(destination_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  require_written(descriptor_ >= 0 && (fsync(descriptor_) == 0 || errno == EINVAL), destination_);
}

void write_file(const std::filesystem::path& path, std::string_view bytes, AtomicFile::Sync sync) {
  AtomicFile file(path);
  file.append(bytes);
  file.commit(sync);
}

}  // namespace deephinge
