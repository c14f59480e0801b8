// A network that a Python object runs. deephinge/_adaptor.py says what the object must do.
#pragma once

#include "arrays.hpp"
#include "deephinge/project/project.hpp"

namespace deephinge::python {

/// An exception of a user's network. Its what() has the traceback, for the command line and for other ranks.
struct NetworkError : InputError {
  NetworkError(const std::string& what_failed, const nb::python_error& raised)
      : InputError("{}:\n{}", what_failed, raised.what()), summary(what_failed), cause(raised) {}

  std::string summary;
  nb::python_error cause;
};

/// Asks `find` for each deep predicate's adaptor. It gets the names of the predicate and its network, its options and
/// the model file's folder, and gives None for a native network. `find` must outlive the result.
project::Project::NetworkFactory foreign_networks(nb::handle find);

/// A foreign network holds its own parameters, which its user may change at any time. These copy them to a flat vector
/// of all networks' parameters, and back.
void read_foreign_parameters(const learn::Networks& networks, std::span<float> parameters);
void write_foreign_parameters(const learn::Networks& networks, std::span<const float> parameters);

/// After training, however it ended: gives them back the memory that they had before.
void release_foreign_networks(const learn::Networks& networks);

bool is_foreign(const learn::NamedNetwork& named);

}  // namespace deephinge::python
