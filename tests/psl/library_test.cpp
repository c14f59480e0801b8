// What only the library shows: progress as it is reported, and how a dataset is loaded.
#include <numeric>

#include "deephinge/project/inspect.hpp"
#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

class Library : public PslProject {
 protected:
  mpi::Group group;
  project::Context context{group};
};

TEST_F(Library, GroundingReportsProgressForEachRule) {
  write_households(2, 5);
  std::string shown;
  context.progress = [&](const project::Activity& activity) { shown += activity.name + ": " + activity.detail + '\n'; };
  project::check(project::open_without_networks({model}, context), context);
  EXPECT_THAT(shown, testing::ContainsRegex("grounding: rule 2 of 4 .*model.yaml:4[:0-9]*\\), 30 ground rules\n"
                                            ".*rule 4 of 4 .*model.yaml:6[:0-9]*\\), 10 ground rules"));
}

TEST_F(Library, ImportedExamplesHaveTheirOwnObservationsAndShareAGrounding) {
  write_households(20, 3);
  const auto dataset = scratch / "imported.h5";
  const auto listed = project::open_without_networks({model}, context);
  const auto whole = project::check(listed, context).front();
  project::import_dataset(listed, dataset, context);

  const auto imported = project::open_without_networks({model, dataset}, context);
  const auto shared = imported.source().shared(data::Split::test);
  std::size_t shared_rows = 0;
  for (const auto& table : shared.tables()) shared_rows += table.size();
  EXPECT_EQ(shared_rows, 3) << "only the parties' popularity is common to all households";
  const auto costs = imported.source().costs(data::Split::test);
  EXPECT_EQ(std::reduce(costs.begin(), costs.end()),
            whole.targets + std::reduce(whole.ground_rules.begin(), whole.ground_rules.end()));
  const project::Predictor predictor(imported, project::Phase::infer, data::Split::test, false, context);
  EXPECT_EQ(predictor.shard().examples.size(), 20);
  EXPECT_EQ(predictor.shard().structures.size(), 1);
}

}  // namespace
}  // namespace deephinge::test
