#include "deephinge/project/output_folder.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace deephinge::project {
namespace {

constexpr const char* kLockFile = ".deephinge-lock";

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path path, const Warn& warn) : path_(std::move(path)) {
  std::error_code failure;
  made_ = std::filesystem::create_directories(path_, failure);
  if (failure) throw InputError("{}: cannot make this folder: {}", path_.string(), failure.message());
  // The last holder removes the file as it ends; a lock on a removed file guards nothing, so it is taken anew.
  for (struct stat status{}; status.st_nlink == 0; fstat(lock_, &status)) {
    if (lock_ >= 0) close(lock_);
    lock_ = open((path_ / kLockFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ < 0) throw InputError("{}: cannot write in this folder: {}", path_.string(), std::strerror(errno));
    if (flock(lock_, LOCK_EX | LOCK_NB) == 0) continue;
    if (errno == EWOULDBLOCK) {
      close(lock_);
      throw InputError("{}: another job is using this folder; wait for it, or choose another --output", path_.string());
    }
    warn(fmt::format("{}: this file system has no locks, so nothing keeps a second job out of the folder",
                     path_.string()));
  }
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    if (fnmatch("*.*.[0-9]*.partial", entry.path().filename().c_str(), 0) == 0) std::filesystem::remove(entry, failure);
  }
}

OutputFolder::~OutputFolder() {
  unlink((path_ / kLockFile).c_str());
  close(lock_);
  if (made_) rmdir(path_.c_str());
}

}  // namespace deephinge::project
