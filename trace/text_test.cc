#include "trace/text.h"

#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "trace/dump.h"
#include "trace/limits.h"

namespace forthsight::trace {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

// Gives the dump of the imported text, or the error.
std::string RoundTrip(std::string_view text, size_t piece_size = 1 << 20) {
  std::string file;
  WordWriter writer(proto::AppendTo(file));
  TextImporter importer("ops.txt", writer);
  absl::Status status;
  for (size_t at = 0; at < text.size() && status.ok(); at += piece_size) {
    status = importer.Feed(text.substr(at, piece_size));
  }
  if (status.ok()) status = importer.Finish();
  if (!status.ok()) return std::string(status.message());

  const Trace trace =
      Trace::Open(proto::InputFile::FromBytes("t", file)).value();
  EXPECT_TRUE(trace.imported() && trace.complete());
  std::string dump;
  EXPECT_TRUE(DumpText(trace, proto::AppendTo(dump)).ok());
  return dump;
}

TEST(Import, KeepsNamesExactly) {
  const std::string text = "DUP\ndup\ndup #1\n.\"\n\xc3\xa9\n\xff\n#\nDUP\n";
  EXPECT_EQ(RoundTrip(text), text);
  EXPECT_EQ(RoundTrip(""), "");
}

TEST(Import, IgnoresHowTheTextWasSavedAndCut) {
  for (const std::string_view text :
       {"A\nb c", "A\r\nb c\r\n", "A\rb c\r", "\n \t\n  A \n\n\tb c\t\n\n",
        "\xef\xbb\xbf"
        "A\n\xef\xbb\xbf"
        "b c\n"}) {
    for (size_t size = 1; size <= text.size(); ++size) {
      EXPECT_EQ(RoundTrip(text, size), "A\nb c\n");
    }
  }
}

TEST(Import, NamesTheLineThatItRefuses) {
  EXPECT_THAT(RoundTrip(std::string_view("a\r\n\r\n\nb\0", 8)),
              StartsWith("ops.txt:4: there is a zero byte"));
  EXPECT_THAT(RoundTrip(std::string_view("\xff\xfe"
                                         "a\0",
                                         4)),
              HasSubstr("UTF-16"));
  EXPECT_THAT(RoundTrip("a\n" + std::string(kMaxStringBytes + 1, 'x'), 999),
              StartsWith("ops.txt:2: the line is longer"));
}

TEST(WordWriter, RefusesWhatCouldNotBeReadBack) {
  std::string file;
  for (const std::string_view name : {"", "a\nb"}) {
    WordWriter writer(proto::AppendTo(file));
    writer.Add(name);
    EXPECT_THAT(std::string(writer.Finish().message()), HasSubstr("name"));
  }
  WordWriter writer(proto::AppendTo(file));
  writer.Add(WordId{7});
  EXPECT_THAT(std::string(writer.Finish().message()), HasSubstr("Define()"));
}

}  // namespace
}  // namespace forthsight::trace
