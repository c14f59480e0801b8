#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/stat.h>
#include <numeric>

#include "deephinge/base/control_groups.hpp"
#include "deephinge/base/error.hpp"
#include "deephinge/base/file.hpp"
#include "deephinge/base/hash.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/base/suggest.hpp"
#include "deephinge/base/text.hpp"
#include "support/files.hpp"

namespace deephinge {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Stored runs depend on both of these, so they are pinned to the values that their authors publish.
TEST(Random, IsPhilox) { EXPECT_EQ(Random(0).bits(), 0x16554d9eca36314cU); }
TEST(Hash, IsXxh3) { EXPECT_EQ(hash_of(std::string()), 0x2d06800538d394c2U); }

TEST(Random, ShufflePutsEachItemEverywhereEquallyOften) {
  constexpr int kTrials = 20000;
  std::array<int, 4> first{};
  for (int trial = 0; trial < kTrials; ++trial) {
    std::array items{0, 1, 2, 3};
    Random(derive_key(7, trial)).shuffle(std::span<int>(items));
    ++first[items[0]];
  }
  for (const int count : first) EXPECT_NEAR(count, kTrials / 4.0, 250);
}

TEST(AtomicFile, LeavesTheOldContentUnlessCommitted) {
  const test::Scratch scratch;
  const auto path = scratch.write("file.txt", "old");
  AtomicFile(path).append("new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  write_file(path, "new", AtomicFile::Sync::yes);
  EXPECT_EQ(read_file(path), "new");
}

TEST(AtomicFile, NeverTakesThePlaceOfAPipeAStreamOrAFolder) {
  const test::Scratch scratch;
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  std::filesystem::create_symlink("/proc/self/fd/1", scratch / "stream");
  std::filesystem::create_directory(scratch / "folder");
  for (const char* name : {"pipe", "stream", "folder"}) {
    EXPECT_THAT([&] { write_file(scratch / name, "text"); }, ThrowsMessage<InputError>(HasSubstr("name a file")));
  }
  EXPECT_TRUE(is_fifo(scratch / "pipe"));
}

TEST(JavaFloat, IsSpeltAsFloatToStringSpellsIt) {
  std::string text;
  for (const double number : {-0.0, 1.0, -12.0, 1.0 / 3, 0.001, 9.5e-4, -1e-10, 9999999.0, 1e7, 1.5e20, 1e300}) {
    append_java_float(number, text += ' ');
  }
  EXPECT_EQ(text, " 0.0 1.0 -12.0 0.33333334 0.001 9.5E-4 -1.0E-10 9999999.0 1.0E7 1.5E20 Infinity");
}

TEST(ControlGroups, AreThoseOfTheControllerAndAllAboveThem) {
  const test::Scratch scratch;
  const auto membership = scratch.write("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n0::/slice/a:b\n");
  EXPECT_THAT(control_group_folders("cpu", membership),
              testing::ElementsAre("/sys/fs/cgroup/cpu", "/sys/fs/cgroup/cpu/job", "/sys/fs/cgroup",
                                   "/sys/fs/cgroup/slice", "/sys/fs/cgroup/slice/a:b"));
}

TEST(ReadFile, InflatesGzipAndRefusesItsFirstHalf) {
  const test::Scratch scratch;
  const std::string zipped("\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\x48\xcd\xc9\xc9\x07\0\x86\xa6\x10\x36\x05\0\0\0", 25);
  EXPECT_EQ(read_file(scratch.write("whole.gz", zipped)), "hello");
  EXPECT_THAT([&] { read_file(scratch.write("half.gz", zipped.substr(0, 13))); },
              ThrowsMessage<InputError>(HasSubstr("half.gz: the gzip data is truncated")));
  EXPECT_THAT([&] { read_file(scratch.path()); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

TEST(Suggest, NamesOnlyWhatIsNear) {
  const std::vector<std::string> known{"Knows", "Likes"};
  EXPECT_EQ(did_you_mean("KNOWZ", known), "; did you mean 'Knows'?");
  EXPECT_EQ(did_you_mean("Friends", known), "");
}

}  // namespace
}  // namespace deephinge
