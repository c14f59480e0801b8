#include "deephinge/data/dataset.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "deephinge/base/file.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/data/sort.hpp"
#include "support/files.hpp"

namespace deephinge::data {
namespace {

class StoredDataset : public testing::Test {
 protected:
  static constexpr PredicateId kSeen{0};
  static constexpr PredicateId kNet{1};
  static constexpr std::size_t kExamples = 700;

  /// Example e has e % 3 observations, from example 100 on, and one entity. They are written in uneven batches.
  StoredDataset() {
    DatasetWriter writer(path_, schema_);
    writer.write_shared(Split::train, Facts(schema_));
    Examples batch(schema_);
    for (std::size_t example = 0; example < kExamples; ++example) {
      for (std::size_t i = 0; example >= 100 && i < example % 3; ++i) {
        batch.facts.at(kSeen, Partition::observations)
            .add(std::array{name(example), Constant(i)}, 1.0 / static_cast<double>(example));
      }
      batch.facts.at(kNet, Partition::entities).add(std::array{name(example)}, static_cast<double>(example));
      batch.end_example();
      if (example % 70 == 69) writer.add_examples(Split::train, std::exchange(batch, Examples(schema_)));
      writer.add_features(Split::train, kNet,
                          {.storage = Features::Storage::sparse,
                           .shape = {1000},
                           .values = {static_cast<float>(example)},
                           .columns = {static_cast<std::uint32_t>(example)},
                           .starts = {0, 1}});
    }
    writer.commit(symbols_);
  }

  Constant name(std::size_t example) { return symbols_.intern("é" + std::to_string(example)); }

  /// Everything in the file, as one list.
  std::vector<double> contents(const std::filesystem::path& path) const {
    const auto source = open_dataset(path, schema_);
    const auto costs = source->costs(Split::train);
    const auto examples = source->examples(Split::train, 0, costs.size(), {});
    std::vector<double> all(costs.begin(), costs.end());
    for (const auto& table : examples.facts.tables()) {
      all.insert(all.end(), table.values.begin(), table.values.end());
      for (const auto constant : table.arguments) {
        all.push_back(static_cast<double>(std::hash<std::string>()(source->symbols().text(constant))));
      }
    }
    const auto features = source->features(Split::train, kNet, std::array<std::uint32_t, 2>{0, kExamples - 1});
    all.insert(all.end(), features.values.begin(), features.values.end());
    return all;
  }

  static constexpr auto kText = rules::ArgumentType::text;
  const test::Scratch scratch_;
  const std::filesystem::path path_ = scratch_ / "data.h5";
  const rules::Schema schema_{{{"Seen", {kText, kText}}, {"Net", {kText, kText}, 4}}};
  Symbols symbols_;
};

TEST_F(StoredDataset, GivesBackAnyRangeOfExamplesAndFeatures) {
  const auto source = open_dataset(path_, schema_);
  EXPECT_EQ(source->costs(Split::train).size(), kExamples);
  EXPECT_FALSE(source->has(Split::test));
  const auto some = source->examples(Split::train, 139, 142, {});
  const auto& seen = some.facts.at(kSeen, Partition::observations);
  EXPECT_THAT(some.offsets[Facts::slot(kSeen, Partition::observations)], testing::ElementsAre(0, 1, 3, 3));
  EXPECT_THAT(seen.values, testing::ElementsAre(1.0 / 139, 1.0 / 140, 1.0 / 140));
  EXPECT_EQ(atom_text("Seen", seen[2], source->symbols()), "Seen('é140', '1')");
  const auto features = source->features(Split::train, kNet, std::array<std::uint32_t, 2>{5, 650});
  EXPECT_EQ(features.dense_row(1)[650], 650);
  EXPECT_THAT(features.columns, testing::ElementsAre(5, 650));
}

TEST_F(StoredDataset, NamesWhatDoesNotFitTheModel) {
  const auto refusal = [&](const rules::Predicate& predicate, const char* cause) {
    EXPECT_THAT([&] { open_dataset(path_, {{predicate}})->examples(Split::train, 0, kExamples, {}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  refusal({"Sen", {kText, kText}}, "did you mean 'Seen'?");
  refusal({"SEEN", {kText}}, "needs 1 columns");
  refusal({"Net", {kText, kText}}, "Net is not a deep predicate");
}

TEST_F(StoredDataset, WithAMisspeltPartIsRefused) {
  for (const std::string part : {"/test/shared/Seen/observations/value", "/test/example/Seen", "/val/shared/Seen"}) {
    auto file = Hdf5File::create(path_, kDatasetFormat, kDatasetVersion);
    file.append(part, std::array{0.5});
    file.commit();
    EXPECT_THAT([&] { open_dataset(path_, {}); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("is none of")))
        << part;
  }
}

TEST_F(StoredDataset, OfALaterVersionIsRefused) {
  Hdf5File::create(path_, kDatasetFormat, kDatasetVersion + 1).commit();
  EXPECT_THAT([&] { open_dataset(path_, schema_); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("format version 2")));
}

TEST_F(StoredDataset, WithAFlippedBitIsRefusedOrReadsTheSame) {
  const auto bytes = read_file(path_);
  const auto expected = contents(path_);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 100; ++trial) {
    auto damaged = bytes;
    damaged[random.below(bytes.size())] ^= static_cast<char>(1 << random.below(8));
    try {
      EXPECT_EQ(contents(scratch_.write("damaged" + std::to_string(trial), damaged)), expected);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 30);
}

TEST(Hdf5, RefusesToClipOrTruncateANumber) {
  const test::Scratch scratch;
  auto file = Hdf5File::create(scratch / "file.h5", "numbers", 1);
  file.append("/large", std::array{std::int64_t{1} << 40});
  file.append("/fraction", std::array{2.5});
  file.append("/whole", std::array{7.0});
  EXPECT_THROW(file.read<std::int32_t>("/large"), InputError);
  EXPECT_THROW(file.read<std::int32_t>("/fraction"), InputError);
  EXPECT_THAT(file.read<std::int32_t>("/whole"), testing::ElementsAre(7));
}

TEST(Sorted, PutsNumbersByValueBeforeTextsAndDropsRepeats) {
  const auto order = [](rules::ArgumentType type, const std::vector<std::string>& texts) {
    Symbols symbols;
    Table table{.arity = 1};
    for (const auto& text : texts) table.add(std::array{symbols.intern(text)}, 1);
    std::vector<std::string> result;
    for (const auto constant : sorted(table, std::array{type}, symbols).arguments) {
      result.push_back(symbols.text(constant));
    }
    return result;
  };
  EXPECT_THAT(order(rules::ArgumentType::text, {"b", "10", "a", "2", "b"}), testing::ElementsAre("2", "10", "a", "b"));
  EXPECT_THAT(order(rules::ArgumentType::integer, {"3", "-2", "-10"}), testing::ElementsAre("-10", "-2", "3"));
}

}  // namespace
}  // namespace deephinge::data
