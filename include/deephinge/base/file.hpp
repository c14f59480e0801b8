// Reading whole files, and writing them so that a reader sees the old content or the new, never a part.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace deephinge {

/// A file's bytes, inflated if it is gzipped. Throws InputError with the cause.
std::string read_file(const std::filesystem::path& path);

/// A file that is written under a temporary name beside its destination, and removed unless it is committed.
class AtomicFile {
 public:
  /// Throws InputError if something other than a file has that name.
  explicit AtomicFile(std::filesystem::path destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::string_view bytes);

  /// For a library that opens the file itself.
  const std::filesystem::path& temporary() const { return temporary_; }

  /// Whether the content must also survive a power cut, which costs two waits for the disk.
  enum class Sync { no, yes };
  void commit(Sync sync);

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes,
                AtomicFile::Sync sync = AtomicFile::Sync::no);

}  // namespace deephinge
