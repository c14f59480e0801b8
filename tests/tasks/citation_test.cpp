#include "deephinge/datasets/citation.hpp"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "deephinge/base/random.hpp"
#include "task_data.hpp"

namespace deephinge::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kThreePapers = "p1\t1\t0\tTheory\n7\t1\t1\tAgents\np3\t0\t0\tTheory\n";
constexpr std::string_view kTwoLinks = "p1\t7\n7\tp1\np3\tp3\np3\t7\n";

class Citation : public testing::Test {
 protected:
  datasets::Citations read(std::string_view content, std::string_view cites) {
    scratch.write("tiny.content", content);
    scratch.write("tiny.cites", cites);
    return datasets::read_citations(scratch.path(), "tiny", 2, [this](const std::string& text) { warnings += text; });
  }

  std::string refusal(std::string_view content, std::string_view cites) {
    try {
      read(content, cites);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  /// Paper p has topic p mod 7. Its words say so weakly, and four in five of its citations stay in the topic.
  void write_network(std::size_t papers) const {
    Random random(3);
    std::string content;
    std::string cites;
    for (std::size_t paper = 0; paper < papers; ++paper) {
      content += std::to_string(paper);
      for (std::size_t word = 0; word < 70; ++word) {
        content += random.uniform() < (word % 7 == paper % 7 ? 0.3 : 0.08) ? "\t1" : "\t0";
      }
      content += fmt::format("\ttopic{}\n", paper % 7);
      for (int link = 0; link < 2; ++link) {
        const std::size_t topic = random.uniform() < 0.8 ? paper % 7 : random.below(7);
        cites += fmt::format("{}\t{}\n", paper, 7 * random.below(papers / 7) + topic);
      }
    }
    scratch.write("cora/cora.content", content);
    scratch.write("cora/cora.cites", cites);
  }

  Ended prepare(const std::filesystem::path& folder, const std::string& name) const {
    return run({"prepare", "citation", "--files", folder, "--name", name, "--output", scratch / "data.h5"});
  }

  Scratch scratch;
  std::string warnings;
};

void expect_three_papers(const datasets::Citations& citations) {
  EXPECT_EQ(citations.symbols.text(citations.ids[0]), "p1");
  EXPECT_THAT(citations.topic_names, testing::ElementsAre("Agents", "Theory"));
  EXPECT_THAT(citations.topics, testing::ElementsAre(1, 0, 1));
  EXPECT_THAT(citations.words.columns, testing::ElementsAre(0, 0, 1));
  EXPECT_THAT(citations.words.starts, testing::ElementsAre(0, 1, 3, 3));
  EXPECT_EQ(citations.links, (decltype(citations.links){{0, 1}, {1, 2}}));
}

TEST_F(Citation, FilesGiveEachLinkOnceAndNoneFromAPaperToItself) {
  expect_three_papers(read(kThreePapers, kTwoLinks));
  EXPECT_EQ(warnings, "");
}

TEST_F(Citation, FilesAreReadAsSpreadsheetsSaveThem) {
  for (const char* separator : {"\t", ",", ";", " "}) {
    SCOPED_TRACE(separator);
    const auto saved = [&](std::string_view header, std::string_view rows) {
      return absl::StrReplaceAll(fmt::format("\xEF\xBB\xBF{}\n{}\n", header, rows),
                                 {{"\t", separator}, {"\n", "\r\n"}, {"Theory", "\"Theory\""}});
    };
    expect_three_papers(read(saved("id\tw1\tw2\tclass", kThreePapers), saved("cited\tciting", kTwoLinks)));
  }
}

TEST_F(Citation, CitationsOfUnlistedPapersAreLeftOutAndCounted) {
  expect_three_papers(read(kThreePapers, std::string(kTwoLinks) + "p1\tp8\np9\t7\n"));
  EXPECT_THAT(warnings, HasSubstr("tiny.cites:5: left out 2 citations"));
}

TEST_F(Citation, BadFilesAreRefusedWithTheirLine) {
  const std::string papers(kThreePapers);
  EXPECT_THAT(refusal(papers + "p4\t1\tTheory\n", kTwoLinks), HasSubstr("tiny.content:4: a paper is"));
  EXPECT_THAT(refusal(papers + "p4\t1\tx\tTheory\n", kTwoLinks), HasSubstr("tiny.content:4: column 3 must be 0 or 1"));
  EXPECT_THAT(refusal(papers + "7\t1\t0\tTheory\n", kTwoLinks), HasSubstr("is also on line 2"));
  EXPECT_THAT(refusal(papers + "p4\t1\t0\tAgent\n", kTwoLinks), HasSubstr("tiny.content:4: the papers should have 2"));
  EXPECT_THAT(refusal("", kTwoLinks), HasSubstr("lists no papers"));
  EXPECT_THAT(refusal(papers, "p1\t7\np3\n"), HasSubstr("tiny.cites:2: a citation is"));
  EXPECT_THAT(refusal(papers, "1\t2\n3\t4\np1\t7\n"), HasSubstr("tiny.cites:1: this citation and most others"));
  EXPECT_THAT(refusal(papers, ""), HasSubstr("lists no citations"));
  const auto missing = prepare(scratch.path(), "citeseer");
  EXPECT_EQ(missing.code, 2);
  EXPECT_THAT(missing.err, HasSubstr("there is no citeseer.content"));
}

TEST_F(Citation, SplitsShareNoLabelAndObserveOnlyTrainingLabels) {
  using enum data::Split;
  using enum data::Partition;
  write_network(1400);
  ASSERT_EQ(prepare(scratch.path(), "cora").code, 0);
  rules::Schema schema;
  const auto category = datasets::declare(schema, "Category", 2);
  const auto label = datasets::declare(schema, "Label", 2);
  const auto share = datasets::declare(schema, "Share", 1);
  const auto source = data::open_dataset(scratch / "data.h5", schema);
  const auto papers = [&](data::Split split, PredicateId predicate, data::Partition partition) {
    const auto table = source->table(split, predicate, partition, {});
    std::set<std::size_t> found;
    for (std::size_t row = 0; row < table.size(); ++row) {
      EXPECT_EQ(table.values[row] == 1, number_of(table[row][0]) % 7 == number_of(table[row][1]));
      found.insert(number_of(table[row][0]));
    }
    return found;
  };
  const auto training = papers(train, category, truth);
  auto all = training;
  all.merge(papers(validation, category, truth));
  all.merge(papers(test, category, truth));
  EXPECT_EQ(training.size(), 70);
  EXPECT_EQ(all.size(), 70 + 70 + 1000);
  EXPECT_TRUE(std::ranges::includes(training, papers(train, label, observations)));
  EXPECT_EQ(papers(validation, label, observations), training);
  EXPECT_EQ(papers(test, label, observations), training);
  const auto first_topic = std::ranges::count_if(training, [](std::size_t paper) { return paper % 7 == 0; });
  EXPECT_NEAR(source->table(test, share, observations, {}).values[0], static_cast<double>(first_topic) / 70, 1e-6);
}

TEST_F(Citation, TheRulesImproveOnTheNetwork) {
  write_network(1400);
  ASSERT_EQ(prepare(scratch.path(), "cora").code, 0);
  const auto summary = train_task(scratch, "citation/cora.yaml");
  EXPECT_GT(summary["accuracy"], 0.7);
  EXPECT_GT(summary["accuracy"], summary["metrics"]["Neural"]["categorical"]["accuracy"].get<double>() + 0.05);
}

TEST_F(Citation, ThePublishedNetworksHaveTheirKnownSizesAndAreLearned) {
  const auto folder = shared_folder() / "data/citation";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no " << folder;
  for (const auto& [name, sizes, least] :
       {std::tuple<std::string, std::string, double>("cora", "2708 papers, 5278 links", 0.78),
        {"citeseer", "3312 papers, 4536 links", 0.67}}) {
    EXPECT_THAT(prepare(folder, name).err, HasSubstr(sizes));
    EXPECT_GT(train_task(scratch, "citation/" + name + ".yaml")["accuracy"], least);
  }
}

}  // namespace
}  // namespace deephinge::test
