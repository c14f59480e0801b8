#include "deephinge/data/table_file.hpp"

#include <gmock/gmock.h>

#include "deephinge/base/random.hpp"
#include "support/files.hpp"
#include "support/threads.hpp"

namespace deephinge::data {
namespace {

class TableText : public testing::Test {
 protected:
  Table load(const std::string& text, const rules::Predicate& predicate, Symbols& symbols) {
    Table table{predicate.arity()};
    append_pieces(
        read_table(scratch.write("t.tsv", text), predicate, [this](const std::string& message) { warned += message; }),
        table, symbols);
    return table;
  }

  /// The rows as "a|b=0.5 ", or the error.
  std::string read(const std::string& text, const rules::Predicate& predicate) {
    warned.clear();
    Symbols symbols;
    std::string rows;
    try {
      const Table table = load(text, predicate, symbols);
      for (std::size_t row = 0; row < table.size(); ++row) {
        for (const Constant constant : table[row]) rows += symbols.text(constant) + '|';
        rows.back() = '=';
        rows += fmt::format("{} ", table.values[row]);
      }
    } catch (const InputError& error) {
      return error.what();
    }
    return rows;
  }

  static constexpr auto kText = rules::ArgumentType::text;
  const rules::Predicate cue{"Cue", {kText}};
  const rules::Predicate link{"Link", {kText, kText}};
  const rules::Predicate typed{"Typed", {rules::ArgumentType::integer, rules::ArgumentType::real}};
  test::Scratch scratch;
  std::string warned;
};

TEST_F(TableText, TabbedFilesAreReadAsPslReadsThem) {
  EXPECT_EQ(read("a, b\tc;d\n\"x\" y\tit's\n#z\t07\n", link), "a, b|c;d=1 \"x\" y|it's=1 #z|07=1 ");
  EXPECT_EQ(read("b c\nRoom 1\nx,y\n", cue), "b c=1 Room 1=1 x,y=1 ");
  EXPECT_EQ(read("Level 0\nLevel 1\n", cue), "Level 0=1 Level 1=1 ");
  EXPECT_EQ(read("user1\titem1\nuser2\titem2\n", link), "user1|item1=1 user2|item2=1 ");
  EXPECT_EQ(read("007\t1.50\t6e-1\n-3\t2.0\t+1\n", typed), "7|1.5=0.6 -3|2=1 ");
  EXPECT_EQ(warned, "");
  EXPECT_EQ(read("\n \n", link), "");
}

TEST_F(TableText, SavedFormsGiveTheCleanResult) {
  for (const auto* text :
       {"a\tb\t0.5\nc\td\t1", "\uFEFFa\tb\t0.5\r\n\r\nc\td\t1  \r\n", "a\tb\t0.5\rc\td\t1\r",
        "a\tb\t0,5\t\n\t\t\t\nc\td\t1\t\n", "a,b,0.5,\n,,,\nc, d, 1\n", "a;b;0,5\nc;d;1,0\n", "a  b 0.5\nc d   1\n",
        "\"a\",\"b\",\"0,5\"\n\"c\",\"d\",\"1\"\n", "\"a\"\t\"b\"\t\"0.5\"\n\"c\"\t\"d\"\t\"1\"\n",
        "from\tto\tstrength\na\tb\t0.5\nc\td\t1\n", "Links, 2024\n\nx;y;p\na;b;0,5\nc;d;1\n",
        "Links\t\t\n\t\t\na\tb\t0.5\nc\td\t1\n", "# links\na\tb\t0.5\nc\td\t1\n", "sep=,\na,b,0.5\nc,d,1\n"}) {
    EXPECT_EQ(read(text, link), "a|b=0.5 c|d=1 ") << text;
  }
  EXPECT_EQ(read("\"Lee, \"\"Al\"\"\",b c\nd,e\n", link), "Lee, \"Al\"|b c=1 d|e=1 ");
  EXPECT_EQ(read("user\titem\tvalue\nuser7\titem12\t1\n", link), "user7|item12=1 ");
  EXPECT_EQ(read("7.0,2.0\n", typed), "7|2=1 ");
  EXPECT_EQ(read("1;2,5\n3;4\n", typed), "1|2.5=1 3|4=1 ");
}

TEST_F(TableText, DoubtfulTextIsNeitherLoadedNorDroppedSilently) {
  EXPECT_EQ(read("source\ttarget\n1\t2\n3\t4\n", link), "1|2=1 3|4=1 ");
  EXPECT_THAT(warned, testing::HasSubstr("t.tsv:1: skipped 'source"));
  EXPECT_EQ(read("source\ttarget\nAl\tBo\n", link), "source|target=1 Al|Bo=1 ");
  EXPECT_THAT(warned, testing::HasSubstr("looks like a header"));
  EXPECT_EQ(read("Al \t\"Bo\"\n", link), "Al |\"Bo\"=1 ");
  EXPECT_THAT(warned, testing::HasSubstr("exactly as it stands"));
}

TEST_F(TableText, BadRowsNameFileLineAndPredicate) {
  const std::tuple<const char*, const rules::Predicate&, const char*> cases[] = {
      {"a\tb\n\nc\td\te\tf\tg\n", link, "t.tsv:3: Link takes 2 arguments and an optional value; found 5 columns"},
      {"a\tb\t1\rc\td\r", link, "t.tsv:2: this row of Link has 2 columns but others have 3"},
      {"a\tb\t1.5\n", link, "t.tsv:1: Link takes 2 arguments and then a value from 0 to 1; found '1.5'"},
      {"a\tb\tNA\nc\td\t1\n", link, "t.tsv:1: Link takes 2 arguments and then a value"},
      {"a\tb\thigh\nb\td\t1\n", link, "found 'high'"},
      {"Al\nBo\tCy\nDi\tEd\n", link, "t.tsv:1: Link takes 2 arguments and an optional value; found 1 column"},
      {"1\t2\nx\t2\n", typed, "t.tsv:2: argument 1 of Typed must be an integer; found 'x'"},
      {"a,b\n\"c,d\ne,f\n", link, "t.tsv:2: a quoted cell of Link"},
      {"a,b,1\nc,,1\n", link, "an empty cell"},
      {"a,0.5\nb,1\n", cue, "could be one id of Cue, or columns separated by ','"},
      {"a 0.5\nb 1\n", cue, "could be one id of Cue"},
      {"Lee, Al;Bo\n", link, "by ';' or by ','"},
      {"\xFF\xFE"
       "a",
       link, "UTF-16"}};
  for (const auto& [text, predicate, message] : cases) {
    EXPECT_THAT(read(text, predicate), testing::HasSubstr(message)) << text;
  }
}

TEST_F(TableText, LargeFileGivesTheSameConstantsOnAnyNumberOfThreads) {
  Random random(3);
  std::string text;
  Symbols expected_symbols;
  Table expected{2};
  for (int row = 0; row < 60000; ++row) {
    const std::array ids{fmt::format("node{}", random.below(20000)), fmt::format("{}", random.below(1000))};
    expected.add(std::array{expected_symbols.intern(ids[0]), expected_symbols.intern(ids[1])}, random.uniform());
    text += fmt::format("{}\t{}\t{}\n", ids[0], ids[1], expected.values.back());
  }
  for (const int threads : {1, 5}) {
    test::on_threads(threads, [&] {
      Symbols symbols;
      const Table table = load(text, link, symbols);
      EXPECT_TRUE(table.arguments == expected.arguments && table.values == expected.values &&
                  symbols.table() == expected_symbols.table());
      EXPECT_THAT(read(fmt::format("{0}x\n{0}y\n", text), link), testing::HasSubstr("t.tsv:60001:"));
    });
  }
}

TEST(TableCell, IsANumberExactlyIfItSpellsOnePlainly) {
  Random random(5);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string cell(random.below(12), '0');
    for (char& byte : cell) {
      byte = static_cast<char>(random.below(12) == 0 ? random.below(256) : '0' + random.below(10));
    }
    const long long number = std::strtoll(cell.c_str(), nullptr, 10);
    const bool plain = number >= 0 && number <= INT32_MAX && std::to_string(number) == cell;
    ASSERT_EQ(Symbols::as_number(cell), plain ? std::optional(static_cast<Constant>(number)) : std::nullopt) << cell;
  }
}

TEST_F(TableText, WideTablesUseTheSameReader) {
  const TableFile file(scratch.write("f.csv", "id;x;y;z\nimage;1,5;-2;300\n"), {"Image", {kText}, 1, 1000},
                       [](const std::string&) {});
  RowReader row(file.body(), file.dialect());
  ASSERT_TRUE(row.next());
  EXPECT_EQ(file.width(), 4);
  EXPECT_EQ(number_or_nan(row.cells()[1], file.dialect().decimal_comma()), 1.5);
  EXPECT_EQ(file.where(row.line()).line, 2);
}

}  // namespace
}  // namespace deephinge::data
