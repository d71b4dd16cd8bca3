#include "proto/output_file.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace forthsight::proto {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class OutputFileTest : public testing::Test {
 protected:
  OutputFileTest() {
    fs::remove_all(folder_);
    fs::create_directory(folder_);
    std::ofstream(path_) << "old";
  }

  std::string Contents() const {
    std::ifstream stream(path_);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  auto Entries() const {
    return std::distance(fs::directory_iterator(folder_), {});
  }
  static std::string Error(const std::string& path) {
    return std::string(OutputFile::Create(path).status().message());
  }

  const fs::path folder_ = fs::path(testing::TempDir()) / "output_file";
  const std::string path_ = folder_ / "out";
};

TEST_F(OutputFileTest, ReplacesTheOlderFileOnlyOnCommit) {
  fs::permissions(path_, fs::perms::owner_all);
  OutputFile file = OutputFile::Create(path_).value();
  EXPECT_EQ(Entries(), 1);
  ASSERT_TRUE(file.Write("n").ok());
  EXPECT_EQ(Contents(), "old");
  ASSERT_TRUE(file.Commit("ew").ok());
  EXPECT_EQ(Contents(), "new");
  EXPECT_EQ(file.size(), 3);
  EXPECT_EQ(Entries(), 1);
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_all);
}

TEST_F(OutputFileTest, LeavesNothingWhenAbandoned) {
  ASSERT_TRUE(OutputFile::Create(path_)->Write("new").ok());
  EXPECT_EQ(Contents(), "old");
  EXPECT_EQ(Entries(), 1);
}

TEST_F(OutputFileTest, CanBeReadWhileItGrowsOncePublished) {
  OutputFile file = OutputFile::Create(path_).value();
  ASSERT_TRUE(file.Publish().ok());
  ASSERT_TRUE(file.Write("new").ok());
  EXPECT_EQ(Contents(), "new");
}

TEST_F(OutputFileTest, WritesThroughALink) {
  fs::create_symlink("out", folder_ / "link");
  ASSERT_TRUE(OutputFile::Create(folder_ / "link")->Commit("new").ok());
  EXPECT_EQ(Contents(), "new");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
}

TEST_F(OutputFileTest, RefusesAnInputUnderAnyName) {
  fs::create_symlink("out", folder_ / "soft");
  fs::create_hard_link(path_, folder_ / "hard");
  for (const char* name : {"./out", "soft", "hard"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(
        OutputFile::Create(folder_ / name, {path_}).status()));
  }
}

TEST_F(OutputFileTest, NamesTheCauseOfAFailure) {
  EXPECT_THAT(Error(folder_ / "absent/out"), HasSubstr("No such file"));
  EXPECT_THAT(Error(folder_), HasSubstr("Is a directory"));
  EXPECT_THAT(
      std::string(OutputFile::Create("/dev/full")->Commit("x").message()),
      HasSubstr("No space left"));
}

}  // namespace
}  // namespace forthsight::proto
