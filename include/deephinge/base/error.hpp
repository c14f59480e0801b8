// The failures that are not deephinge's own fault, and places in users' files.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace deephinge {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  /// "file:line:column", without the unknown parts.
  std::string text() const;
};

/// Bad input or usage (exit code 2). The message says where, what, and what to do.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}

  template <class... Arguments>
  InputError(const Location& where, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(where.text() + ": " + fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A model that is infeasible or did not converge (exit code 3).
class SolveError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit SolveError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// The work was stopped on request, with nothing lost.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Receives a message about something doubtful that does not stop the run.
using Warn = std::function<void(const std::string&)>;

}  // namespace deephinge
