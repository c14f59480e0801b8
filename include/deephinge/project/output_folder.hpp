// An output folder that one job holds.
#pragma once

#include <filesystem>

#include "deephinge/base/error.hpp"

namespace deephinge::project {

inline constexpr const char* kSummaryFile = "summary.json";
inline constexpr const char* kReportFile = "report.html";
inline constexpr const char* kHistoryFile = "history.csv";

/// Makes the folder and locks it. The kernel frees the lock however the job ends, so a killed job never blocks the
/// next. A folder that was made here and stays empty is removed again.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path path, const Warn& warn);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  bool has(const std::filesystem::path& name) const { return std::filesystem::exists(path_ / name); }

 private:
  std::filesystem::path path_;
  bool made_ = false;
  int lock_ = -1;
};

}  // namespace deephinge::project
