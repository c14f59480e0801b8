// A model with one deep predicate, whose data a test writes and then reads back through the source.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "deephinge/project/given_data.hpp"
#include "deephinge/project/project.hpp"
#include "support/files.hpp"

namespace deephinge::test {

using Rows = std::vector<std::vector<float>>;
using Texts = std::vector<std::string>;

template <class T>
std::string bytes_of(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}

inline std::string npy(const std::string& dtype, const std::string& shape, const std::string& numbers,
                       bool fortran = false) {
  const auto header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", dtype,
                                  fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + numbers;
}

template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

class Problem : public testing::Test {
 protected:
  static constexpr PredicateId kSeen{0};

  /// `deep` and `network` are more keys of the predicate Seen and of its network; `more` follows that predicate.
  void declare(const std::string& deep, const std::string& network = "", const std::string& more = "") {
    const auto text = fmt::format(
        "networks:\n  net: {{layers: [{{dense: 2}}, softmax], {}}}\n"
        "predicates:\n  Seen/2: {{type: DeepPredicate, network: net, classes: 2, {}}}\n{}",
        network, deep, more);
    config_ = project::read_config(scratch_.write("model.yaml", text), warn_);
  }

  data::Source& open(project::GivenData given = {}) {
    source_ = project::listed_data(config_, warn_, std::move(given));
    return *source_;
  }

  Texts entities(data::Split split = data::Split::train) {
    const auto table = source_->shared(split).at(kSeen, data::Partition::entities);
    Texts ids;
    for (const auto id : table.arguments) ids.push_back(source_->symbols().text(id));
    return ids;
  }

  data::Features features(data::Split split = data::Split::train) {
    const auto places = source_->table(split, kSeen, data::Partition::entities, {}).values;
    return source_->features(split, kSeen, std::vector<std::uint32_t>(places.begin(), places.end()));
  }

  Rows rows(data::Split split = data::Split::train) {
    const auto read = features(split);
    Rows dense;
    for (std::size_t row = 0; row < read.rows(); ++row) dense.push_back(read.dense_row(row));
    return dense;
  }

  Rows rows_in(const std::string& file, const std::string& content) {
    scratch_.write(file, content);
    declare("features: " + file);
    open();
    return rows();
  }

  std::string refusal_in(const std::string& file, const std::string& content) {
    return refusal_of([&] { rows_in(file, content); });
  }

  /// Of the declared model, from opening its data to building its network.
  std::string refusal(const project::GivenData& given = {}) {
    return refusal_of([&] {
      mpi::Group group;
      const auto source = [&](const project::Config& kept) { return project::listed_data(kept, warn_, given); };
      project::Project(config_, {}, source, {group}).source().shared(data::Split::train);
    });
  }

  Scratch scratch_;
  Texts warnings_;
  Warn warn_ = [this](const std::string& message) { warnings_.push_back(message); };
  project::Config config_;
  std::unique_ptr<data::Source> source_;
};

}  // namespace deephinge::test
