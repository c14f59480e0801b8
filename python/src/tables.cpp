#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace deephinge::python {
namespace {

using rules::ArgumentType;

std::size_t length_of(const Column& column) {
  return std::visit([](const auto& cells) { return cells.size(); }, column);
}

/// Turns the cells of a predicate's columns into constants.
class ColumnReader {
 public:
  ColumnReader(std::string_view what, const rules::Predicate& predicate, std::span<const Column> columns,
               data::Symbols& symbols)
      : what_(what), predicate_(predicate), columns_(columns), symbols_(symbols) {}

  data::Table read(std::size_t arity, std::vector<double> values) {
    if (columns_.size() != arity || std::ranges::count(columns_, values.size(), length_of) != std::ssize(columns_)) {
      throw InputError("{} of {}: {} columns of {} rows are needed", what_, predicate_.name, arity, values.size());
    }
    data::Table table{arity, std::vector<data::Constant>(arity * values.size()), std::move(values)};
    for (std::size_t argument = 0; argument < arity; ++argument) {
      const auto type = predicate_.types[argument];
      const auto* numbers = std::get_if<Array<std::int64_t>>(&columns_[argument]);
      for (std::size_t row = 0; row < table.size(); ++row) {
        const auto constant = numbers != nullptr ? of_number(numbers->data()[row], type)
                                                 : of_object(std::get<nb::list>(columns_[argument])[row], type);
        if (!constant) refuse(row, argument);
        table.arguments[row * arity + argument] = *constant;
      }
    }
    return table;
  }

 private:
  std::optional<data::Constant> of_text(std::string_view text, ArgumentType type) {
    if (type == ArgumentType::text) return symbols_.intern(text);
    const auto spelling = rules::canonical_constant(text, type);
    return spelling ? std::optional(symbols_.intern(*spelling)) : std::nullopt;
  }

  std::optional<data::Constant> of_number(std::int64_t number, ArgumentType type) {
    if (number >= 0 && number <= INT32_MAX && type != ArgumentType::real) return static_cast<data::Constant>(number);
    return of_text(std::to_string(number), type);
  }

  std::optional<data::Constant> of_object(nb::handle cell, ArgumentType type) {
    if (PyUnicode_Check(cell.ptr())) {
      Py_ssize_t size = 0;
      if (const char* text = PyUnicode_AsUTF8AndSize(cell.ptr(), &size)) return of_text({text, text + size}, type);
      PyErr_Clear();
      return {};
    }
    if (PyFloat_Check(cell.ptr())) {
      const double number = PyFloat_AsDouble(cell.ptr());
      if (number == std::floor(number) && std::abs(number) <= 0x1p53) {
        return of_number(static_cast<std::int64_t>(number), type);
      }
      return type == ArgumentType::real ? of_text(fmt::format("{}", number), type) : std::nullopt;
    }
    if (PyBool_Check(cell.ptr())) return {};
    const auto whole = nb::steal(PyNumber_Index(cell.ptr()));
    if (!whole.is_valid()) {
      PyErr_Clear();
      return {};
    }
    std::int64_t number = 0;
    return nb::try_cast(whole, number) ? of_number(number, type) : of_text(nb::str(whole).c_str(), type);
  }

  [[noreturn]] void refuse(std::size_t row, std::size_t argument) const {
    std::vector<std::string> cells;
    for (const auto& column : columns_) {
      const auto* numbers = std::get_if<Array<std::int64_t>>(&column);
      cells.push_back(numbers != nullptr ? std::to_string(numbers->data()[row])
                                         : nb::repr(std::get<nb::list>(column)[row]).c_str());
    }
    const auto type = predicate_.types[argument];
    throw InputError("{} of {}, row {}: argument {} of ({}) must be {}{}", what_, predicate_.name, row, argument + 1,
                     fmt::join(cells, ", "), rules::describe(type), type == ArgumentType::text ? " or an integer" : "");
  }

  std::string_view what_;
  const rules::Predicate& predicate_;
  std::span<const Column> columns_;
  data::Symbols& symbols_;
};

bool is_sound_sparse(const data::Features& features) {
  const auto& [starts, columns] = std::tie(features.starts, features.columns);
  if (starts.empty() || starts.front() != 0 || starts.back() != columns.size() ||
      columns.size() != features.values.size() || !std::ranges::is_sorted(starts)) {
    return false;
  }
  for (std::size_t row = 0; row < features.rows(); ++row) {
    const auto own = std::span(columns).subspan(starts[row], starts[row + 1] - starts[row]);
    if (std::ranges::adjacent_find(own, std::greater_equal()) != own.end()) return false;
    if (!own.empty() && own.back() >= features.width()) return false;
  }
  return true;
}

data::EntityFeatures read_features(const GivenFeatures& given, const rules::Predicate& predicate,
                                   data::Symbols& symbols) {
  using Storage = data::Features::Storage;
  const auto& [id, ids, shape, numbers, layout] = given;
  data::Features features{.shape = shape};
  if (const auto* pixels = std::get_if<Array<std::uint8_t>>(&numbers)) {
    features = {.storage = Storage::bytes, .shape = shape, .bytes = vector_of(*pixels), .scale = 1.0F / 255};
  } else {
    features.values = vector_of(std::get<Array<float>>(numbers));
  }
  if (layout) {
    features.storage = Storage::sparse;
    features.starts = vector_of(layout->first);
    features.columns = vector_of(layout->second);
    if (!is_sound_sparse(features)) throw InputError("features of {}: the sparse matrix is damaged", predicate.name);
  }
  const std::vector<double> unused(ids.empty() ? 0 : length_of(ids.front()));
  return {ColumnReader("ids", predicate, ids, symbols).read(predicate.arity() - 1, unused), std::move(features),
          "the array"};
}

}  // namespace

project::GivenData given_data(std::span<const GivenTables> splits, const rules::Schema& schema) {
  project::GivenData given;
  for (const auto& [split, tables, features] : splits) {
    auto& facts = given[split].facts.emplace(schema);
    for (const auto& [partition, id, columns, values] : tables) {
      const auto& predicate = schema.predicates.at(id);
      facts.at(PredicateId{id}, partition)
          .append(ColumnReader(name(partition), predicate, columns, given.symbols)
                      .read(predicate.arity(), vector_of(values)));
    }
    for (const auto& entry : features) {
      const auto id = std::get<0>(entry);
      given[split].features[PredicateId{id}] =
          std::make_shared<data::EntityFeatures>(read_features(entry, schema.predicates.at(id), given.symbols));
    }
  }
  return given;
}

nb::object table_to_python(const data::Table& table, const data::Symbols& symbols) {
  absl::flat_hash_map<data::Constant, std::int64_t> places;
  nb::list texts;
  std::vector<std::int64_t> codes;
  codes.reserve(table.arguments.size());
  for (const auto constant : table.arguments) {
    codes.push_back(static_cast<std::int32_t>(constant));
    if (codes.back() >= 0) continue;
    const auto [place, fresh] = places.try_emplace(constant, -1 - std::ssize(places));
    if (fresh) texts.append(to_text(symbols.text(constant)));
    codes.back() = place->second;
  }
  return nb::make_tuple(to_numpy(std::move(codes), std::vector{table.size(), table.arity}), texts,
                        to_numpy(table.values));
}

std::vector<float> dense_rows(const data::Features& features, std::span<const std::uint32_t> rows) {
  std::vector<float> dense;
  dense.reserve(rows.size() * features.width());
  for (const auto row : rows) {
    const auto numbers = features.dense_row(row);
    dense.insert(dense.end(), numbers.begin(), numbers.end());
  }
  return dense;
}

std::vector<std::size_t> batch_shape(const data::Features& features, std::size_t rows) {
  auto shape = features.shape;
  shape.insert(shape.begin(), rows);
  return shape;
}

}  // namespace deephinge::python
