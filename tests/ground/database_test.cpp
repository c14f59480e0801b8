#include <thread>

#include "model.hpp"

namespace deephinge::ground {
namespace {

/// Shared facts and one example's own, in which Cue(x) is symbolic.
struct ExampleModel : Model {
  ExampleModel() : Model("Net/2 Cue/1 Lit/1 Dim/1") {
    schema.predicates[0].classes = 2;
    target("Net", "s,0");
    observe("Cue", "s=0.5");
    target("Lit", "s");
    target("Dim", "s");
    add(own, "Net", Partition::targets, "x,0");
    add(own, "Cue", Partition::observations, "y=0.25 x=0");
    add(own, "Lit", Partition::targets, "x y");
  }

  data::Facts own{schema};
  Symbolic symbolic{{}, {false, true}};
};

TEST(HardRule, OverDeepAtomsAloneIsReportedAsNotEnforced) {
  const ExampleModel model;
  const auto warnings = [&](std::string_view rule) { return model.ground(rule).warnings; };
  EXPECT_THAT(warnings("Net(X, C) <= Cue(X) ."),
              ElementsAre(AllOf(HasSubstr("model.psl:1"), HasSubstr("1 ground rule"), HasSubstr("not enforced"))));
  EXPECT_THAT(warnings("Net(X, C) <= Lit(X) ."), IsEmpty());
  EXPECT_THAT(warnings("1: Net(X, C) <= Cue(X)"), IsEmpty());
}

TEST(Database, NumbersVariablesThenDeepAtomsThenSymbolicObservations) {
  ExampleModel model;
  const Database shared = model.database();
  const Database example(shared, model.own, model.symbolic);
  EXPECT_EQ(std::tuple(example.variables(), example.deep_inputs(), example.inputs()), std::tuple(4, 2, 3));
  std::vector<std::string> names;
  for (std::uint32_t column = 0; column < 7; ++column) {
    const AtomName atom = example.atom(AtomId{column});
    names.push_back(data::atom_text(model.schema[atom.predicate].name, atom.arguments, model.symbols));
    EXPECT_EQ(example.find(atom.predicate, atom.arguments).value_or(Entry{}).column, AtomId{column});
  }
  EXPECT_THAT(
      names, ElementsAre("Lit('s')", "Lit('x')", "Lit('y')", "Dim('s')", "Net('s', '0')", "Net('x', '0')", "Cue('x')"));
  const std::array y{model.symbols.intern("y")};
  EXPECT_EQ(example.find(model.id("Cue"), y).value_or(Entry{}).value, 0.25);
  EXPECT_FALSE(shared.find(model.id("Cue"), y));
  EXPECT_EQ(&example.relation(model.id("Dim")), &shared.relation(model.id("Dim")));
}

TEST(Database, SymbolicObservationsAreInputsThatNeverMakeARowAlone) {
  const ExampleModel model;
  const Database example(model.database(), model.own, model.symbolic);
  const auto rows = [&](const char* text) { return row_texts(example, ground(example, model.parse(text)).program); };
  EXPECT_THAT(rows("1: Cue(X) -> Lit(X)"),
              UnorderedElementsAre("+1 Cue(x) -1 Lit(x) +0", "-1 Lit(s) +0.5", "-1 Lit(y) +0.25"));
  EXPECT_THAT(rows("1: !Cue(X)\n !Cue(X) ."), IsEmpty());
  EXPECT_THAT(rows("Net('x', C) <= Cue('x') ."), ElementsAre("-1 Cue(x) +1 Net(x,0) +0"));
  EXPECT_THAT(rows("Lit(+X) = 1 . {X: Cue(X)}"), ElementsAre("+1 Lit(s) +1 Lit(x) +1 Lit(y) -1"));
}

TEST(Database, ManyThreadsGroundExamplesOverOneSharedDatabase) {
  const ExampleModel model;
  const auto rules = model.parse("1: Dim(+Y) >= Net(X, C)\n 1: Cue(X) & Dim(Y) -> Lit(X)");
  const auto ground_example = [&](const Database& shared) {
    return ground(Database(shared, model.own, model.symbolic), rules).program;
  };
  const Database shared = model.database();
  std::vector<solve::Program> programs(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(programs.size());
    for (auto& program : programs) threads.emplace_back([&] { program = ground_example(shared); });
  }
  EXPECT_EQ(programs[0].rows(), 5);
  for (const auto& program : programs) EXPECT_TRUE(same_program(program, ground_example(model.database())));
}

std::string duplicate_of(const std::function<void()>& build) {
  const auto text = [](const DuplicateAtom::Place& place) {
    return fmt::format("{}{} {}", place.own ? "own " : "", data::name(place.partition), place.row);
  };
  try {
    build();
  } catch (const DuplicateAtom& error) {
    return fmt::format("{} {}: {}, {}", index(error.predicate), error.atom, text(error.first), text(error.second));
  }
  return "none";
}

TEST(Database, NamesBothPlacesOfARepeatedAtom) {
  Model twice = cue_model();
  twice.observe("Link", "7,a 2000000000,b 7,b 2000000000,b");
  EXPECT_EQ(duplicate_of([&] { twice.database(); }), "2 Link('2000000000', 'b'): observations 1, observations 3");
  Model both = cue_model();
  both.observe("Lit", "z c");
  EXPECT_EQ(duplicate_of([&] { both.database(); }), "3 Lit('c'): observations 1, targets 2");
  ExampleModel example;
  example.add(example.own, "Cue", Partition::observations, "s");
  EXPECT_EQ(duplicate_of([&] { Database(example.database(), example.own, example.symbolic); }),
            "1 Cue('s'): observations 0, own observations 2");
}

}  // namespace
}  // namespace deephinge::ground
