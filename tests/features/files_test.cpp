#include <fmt/format.h>
#include <stb/stb_image_write.h>

#include "deephinge/base/file.hpp"
#include "deephinge/base/random.hpp"
#include "problem.hpp"

namespace deephinge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using FeatureTable = Problem;
using FeatureArray = Problem;

TEST_F(FeatureTable, ReadsTheFormsThatPeopleSave) {
  for (const auto* text : {"a\t1.5\t-2\nb\t0\t3e2\n", "id,x,y\r\na,1.5,-2\r\n\"b\",0,300\r\n", "a;1,5;-2\nb;0;300\n",
                           ",x,y\na,1.5,-2\nb,0,300\n", "id,none,3d\na,1.5,-2\nb,0,300\n", ",0,1\na,1.5,-2\nb,0,300\n",
                           "\tx\ty\na\t1.5\t-2\nb\t0\t300\n"}) {
    EXPECT_EQ(rows_in("f.csv", text), (Rows{{1.5, -2}, {0, 300}})) << text;
    EXPECT_THAT(entities(), ElementsAre("a", "b"));
  }
}

TEST_F(FeatureTable, KeepsRandomNumbersWhetherSparseOrDense) {
  Random random(1);
  for (const std::size_t one_in : {1, 40}) {
    Rows written(3000, std::vector<float>(50));
    std::string text;
    for (std::size_t row = 0; row < written.size(); ++row) {
      for (auto& value : written[row]) value = random.below(one_in) == 0 ? random.below(999) / 8.0F : 0;
      text += fmt::format("e{}\t{}\n", row, fmt::join(written[row], "\t"));
    }
    EXPECT_EQ(rows_in("f.tsv", text), written);
    EXPECT_EQ(features().storage == data::Features::Storage::sparse, one_in > 1);
  }
}

TEST_F(FeatureTable, NamesTheEntityOfABadRow) {
  for (const std::string cell : {"nan", "inf", "1e39", "", "x", "\"1,234\""}) {
    EXPECT_THAT(refusal_in("f.csv", "id,x,y\nb," + cell + ",2\nc,1,2\n"),
                HasSubstr("f.csv:2: column 2 of Seen's entity 'b' is"));
  }
  EXPECT_THAT(refusal_in("f.csv", "a,1,2\nb,1\nc,1,2\n"), HasSubstr("Seen's entity 'b' has 2 columns"));
  EXPECT_THAT(refusal_in("f.csv", "a,1\nb,1\na,2\n"), HasSubstr("Seen's entity 'a' has features twice"));
  EXPECT_THAT(refusal_in("f.csv", ""), HasSubstr("there are no features of Seen"));
  EXPECT_THAT(refusal_in("f.npz", "PK"), HasSubstr("must be a folder of images"));
}

TEST_F(FeatureTable, HidesTheLabelOfAnEntityDataMapFromANativeNetwork) {
  scratch_.write("train.txt", "a\t5\t6\t1\n");
  scratch_.write("test.txt", "a\t7\t8\n");
  const std::string options = "options: {entity-data-map-path: train.txt, 'inference::entity-data-map-path': test.txt}";
  declare(options, "input: 2");
  open();
  EXPECT_EQ(rows(), (Rows{{5, 6}}));
  EXPECT_EQ(rows(data::Split::test), (Rows{{7, 8}}));
  declare(options);
  EXPECT_THAT(refusal(), HasSubstr("may be a label"));
  declare(options, "input: 1");
  EXPECT_THAT(refusal(), HasSubstr("have 3 numbers, but its network takes 1"));
}

TEST_F(FeatureTable, GivesAPythonModelAllColumns) {
  scratch_.write("map.txt", "p\t2\t5\t1\n");
  config_ = project::read_config(scratch_.write("model.yaml", R"(predicates:
  Seen/3:
    type: DeepPredicate
    options: {model-path: m.py::M, class-size: 2, entity-data-map-path: map.txt, entity-argument-indexes: "0,1"})"),
                                 warn_);
  open();
  EXPECT_THAT(entities(), ElementsAre("p", "2"));
  EXPECT_EQ(rows(), (Rows{{5, 1}}));
}

TEST_F(FeatureArray, ReadsEveryTypeInEitherOrder) {
  const Rows expected{{1, -2, 3}, {4, 5, 0.0}};
  EXPECT_EQ(rows_in("f.npy", npy("<f8", "2, 3", bytes_of<double>({1, -2, 3, 4, 5, 0}))), expected);
  EXPECT_THAT(entities(), ElementsAre("0", "1"));
  EXPECT_EQ(rows_in("f.npy", npy("<f4", "2, 3", bytes_of<float>({1, 4, -2, 5, 3, 0}), true)), expected);
  EXPECT_EQ(rows_in("f.npy", npy("|i1", "2, 3", bytes_of<std::int8_t>({1, -2, 3, 4, 5, 0}))), expected);
  EXPECT_EQ(rows_in("f.npy", npy("<i8", "2, 3", bytes_of<std::int64_t>({1, -2, 3, 4, 5, 0}))), expected);
  EXPECT_EQ(rows_in("f.npy", npy(">u2", "2,", "\x01\x02\xFF\xFE")), (Rows{{258}, {65534}}));
  EXPECT_EQ(rows_in("f.npy", npy("<f2", "1, 3", bytes_of<std::uint16_t>({0xC100, 0x7BFF, 1}))),
            (Rows{{-2.5, 65504, 0x1p-24}}));
}

TEST_F(FeatureArray, ScalesOnlyBytesThatAreImages) {
  EXPECT_EQ(rows_in("f.npy", npy("|u1", "1, 2", "\x02\xFF")), (Rows{{2, 255}}));
  EXPECT_EQ(rows_in("f.npy", npy("|u1", "1, 1, 1", "\xFF")), (Rows{{1}}));
  EXPECT_EQ(rows_in("f.npy", npy("|b1", "1, 1, 1", "\x01")), (Rows{{1}}));
}

TEST_F(FeatureArray, RefusesWhatIsNoMatrixOfFiniteNumbers) {
  const auto numbers = bytes_of<float>({1, 2, 3, NAN});
  EXPECT_THAT(refusal_in("f.npy", npy("<f4", "2, 2", numbers)), HasSubstr("feature 1 of Seen's entity '1' is nan"));
  EXPECT_THAT(refusal_in("f.npy", npy("<c8", "2,", numbers)), HasSubstr("Seen have the dtype '<c8'"));
  EXPECT_THAT(refusal_in("f.npy", npy("<f4", "4, 4294967296, 4294967296", numbers)), HasSubstr("Seen have the shape"));
  const auto whole = npy("<f4", "1, 1", bytes_of<float>({1}));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_in("f.npy", whole.substr(0, size)), HasSubstr("the features of Seen"));
  }
}

TEST_F(FeatureArray, RefusesChannelsOnTheLastAxis) {
  scratch_.write("f.npy", npy("|u1", "1, 8, 8, 3", std::string(192, 'x')));
  declare("features: f.npy", "input: [3, 8, 8]");
  EXPECT_THAT(refusal(), HasSubstr("takes [3, 8, 8] features, but Seen has [8, 8, 3]"));
}

class ImageFolder : public Problem {
 protected:
  void write_image(const std::string& name, int width, int height, const std::vector<std::uint8_t>& pixels) {
    const auto path = scratch_.write("images/" + name, "");
    const int channels = static_cast<int>(pixels.size()) / (width * height);
    ASSERT_TRUE(name.ends_with(".png") ? stbi_write_png(path.c_str(), width, height, channels, pixels.data(), 0)
                                       : stbi_write_jpg(path.c_str(), width, height, channels, pixels.data(), 100));
  }
};

TEST_F(ImageFolder, GivesChannelAfterChannelAndSkipsStrayFiles) {
  write_image("b.png", 2, 1, {255, 0, 0, 255, 0, 255, 255, 255});
  write_image("a.x.png", 2, 1, {0, 255});
  scratch_.write("images/.DS_Store", "x");
  scratch_.write("images/._b.png", "x");
  scratch_.write("images/notes.txt", "x");
  declare("features: images");
  open();
  EXPECT_THAT(entities(), ElementsAre("a.x", "b"));
  EXPECT_EQ(rows(), (Rows{{0, 1, 0, 1, 0, 1}, {1, 0, 0, 1, 0, 1}}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("'notes.txt'"))) << "all phases share one reading";
}

TEST_F(ImageFolder, ResizesOnlyToADeclaredInput) {
  write_image("a.png", 2, 2, std::vector<std::uint8_t>(4, 51));
  write_image("b.JPG", 16, 8, std::vector<std::uint8_t>(384, 51));
  declare("features: images");
  EXPECT_THAT(refusal(), HasSubstr("Seen's entity 'b' is 8 high and 16 wide"));
  declare("features: images", "input: [1, 3, 4]");
  open();
  EXPECT_THAT(features().shape, ElementsAre(1, 3, 4));
  EXPECT_THAT(rows(), testing::AllOf(testing::SizeIs(2), testing::Each(testing::Each(testing::FloatNear(0.2, 0.01)))));
}

TEST_F(ImageFolder, NamesTheEntityOfAnUnreadableImage) {
  declare("features: images");
  for (const std::string name : {"a.png", "a.jpg"}) {
    write_image(name, 9, 9, std::vector<std::uint8_t>(81, 7));
    const auto whole = read_file(scratch_ / "images" / name);
    for (const std::size_t size : {std::size_t{0}, std::size_t{20}, whole.size() - 20}) {
      scratch_.write("images/" + name, whole.substr(0, size));
      EXPECT_THAT(refusal(), HasSubstr("the image of Seen's entity 'a' is")) << name << size;
    }
    std::filesystem::remove(scratch_ / "images" / name);
  }
  EXPECT_THAT(refusal(), HasSubstr("there are no .png"));
}

TEST_F(ImageFolder, RefusesAHugeImageByItsHeader) {
  write_image("a.png", 1, 1, {0});
  scratch_.write("images/a.png",
                 read_file(scratch_ / "images/a.png").replace(16, 8, bytes_of<int>({0x400000, 0x400000})));
  declare("features: images");
  EXPECT_THAT(refusal(), HasSubstr("has 16384 x 16384 pixels"));
}

}  // namespace
}  // namespace deephinge::test
