#include <cerrno>
#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/testing/sandbox.h"

namespace forthsight::vm {
namespace {

TEST(LimitsTest, NamesAndLines) {
  Sandbox sandbox;
  EXPECT_EQ(sandbox.Run("create " + std::string(kMaxNameBytes, 'a')), 0);
  EXPECT_EQ(sandbox.Run("create " + std::string(kMaxNameBytes + 1, 'a')),
            kNameTooLong);
  EXPECT_EQ(sandbox.Run(std::string(kMaxLineBytes, ' ')), 0);
  EXPECT_EQ(sandbox.Run(std::string(kMaxLineBytes + 1, ' ')),
            kParsedStringOverflow);
}

TEST(LimitsTest, EndlessDefiningIsRefused) {
  for (const std::string body :
       {"wordlist drop", "noname create", "postpone dup", "s\" x\" (local)"}) {
    EXPECT_EQ(Sandbox().Run(": f begin " + body + " again ; immediate : g f"),
              kDictionaryOverflow)
        << body;
  }
}

TEST(LimitsTest, WithoutFilesNothingReachesTheFileSystem) {
  const std::string path = testing::TempDir() + "/forbidden";
  const std::string name = "s\" " + path + "\" ";
  Sandbox sandbox(nullptr, {.allow_files = false});
  for (const std::string& use : std::vector<std::string>{
           "r/w create-file throw", "r/o open-file throw", "delete-file throw",
           "file-status throw", name + "rename-file throw", "included",
           "slurp-file"}) {
    EXPECT_EQ(sandbox.Run(name + use), IorFromErrno(EACCES)) << use;
  }
  EXPECT_EQ(sandbox.Run(name + "open-blocks 1 block"), kBlockRead);
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(LimitsTest, BuiltInNamesAreUnique) {
  Sandbox sandbox;
  const Dictionary& dictionary = sandbox.vm().dictionary();
  for (uint32_t word = 0; word < dictionary.size(); ++word) {
    EXPECT_EQ(dictionary[WordId{word}].key, dictionary[WordId{word}].name);
  }
}

}  // namespace
}  // namespace forthsight::vm
