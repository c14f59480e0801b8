// Facts and features between Python's columns and the library's tables. Everything here needs the GIL.
#pragma once

#include <optional>
#include <tuple>
#include <variant>

#include "arrays.hpp"
#include "deephinge/project/given_data.hpp"

namespace deephinge::python {

/// One argument of some rows: integers, or any objects.
using Column = std::variant<Array<std::int64_t>, nb::list>;

/// The partition, the predicate, its arguments and its values.
using GivenRows = std::tuple<data::Partition, std::uint32_t, std::vector<Column>, Array<double>>;

/// Where each sparse row starts, and the entries' columns.
using SparseLayout = std::pair<Array<std::uint64_t>, Array<std::uint32_t>>;

/// The predicate, its entities' ids, the shape of one row, the numbers, and their layout if they are sparse.
using GivenFeatures = std::tuple<std::uint32_t, std::vector<Column>, std::vector<std::size_t>,
                                 std::variant<Array<float>, Array<std::uint8_t>>, std::optional<SparseLayout>>;

using GivenTables = std::tuple<data::Split, std::vector<GivenRows>, std::vector<GivenFeatures>>;

project::GivenData given_data(std::span<const GivenTables> splits, const rules::Schema& schema);

/// The table's constants as a matrix, the texts for which its negative ones stand (−1 for the first), and its values.
nb::object table_to_python(const data::Table& table, const data::Symbols& symbols);

/// Those rows as dense floats, one after another.
std::vector<float> dense_rows(const data::Features& features, std::span<const std::uint32_t> rows);

/// The shape of an array of that many rows.
std::vector<std::size_t> batch_shape(const data::Features& features, std::size_t rows);

}  // namespace deephinge::python
