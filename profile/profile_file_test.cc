#include "profile/profile_file.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "profile/definition_heat.h"
#include "proto/container.h"
#include "proto/profile.pb.h"

namespace forthsight::profile {
namespace {

using ::testing::HasSubstr;

constexpr char kFrozen[] = "testdata/frozen/v1.fsprofile";

Profile Sample() { return LoadProfile(kFrozen).value(); }
std::string Bytes(const Profile& p) { return SerializeProfile(p).value(); }

absl::StatusOr<Profile> Load(std::string bytes) {
  return LoadProfile(proto::InputFile::FromBytes("test", std::move(bytes)));
}

// Bad files must not be mistaken for wrong usage.
std::string Refusal(std::string bytes) {
  const absl::Status status = Load(std::move(bytes)).status();
  EXPECT_FALSE(status.ok() || absl::IsInvalidArgument(status)) << status;
  return std::string(status.message());
}

std::vector<pb::ProfileRecord> RecordsOfSample() {
  auto reader =
      proto::ContainerReader::Open(kFrozen, proto::FileKind::kProfile);
  std::vector<pb::ProfileRecord> records;
  for (pb::ProfileRecord record; reader->Next(record);) {
    records.push_back(record);
  }
  return records;
}

std::string FileOf(const std::vector<pb::ProfileRecord>& records) {
  std::string bytes;
  proto::ContainerWriter writer(proto::FileKind::kProfile,
                                proto::AppendTo(bytes));
  for (const pb::ProfileRecord& record : records) writer.Add(record);
  EXPECT_TRUE(writer.Finish().ok());
  return bytes;
}

// The figures follow from v1-profile.fs, beside the file.
TEST(ProfileFileTest, TheFrozenSampleKeepsItsFigures) {
  const Profile profile = Sample();
  EXPECT_EQ(profile.knobs, (Knobs{.depth = 2, .context = 3, .history = 4}));
  EXPECT_EQ(profile.events(), 849U);
  EXPECT_EQ(profile.transitions(), 848U);

  const Word& step = profile.word(profile.FindWord("step"));
  EXPECT_EQ(step.total, 60U);
  EXPECT_EQ(step.successors.at(0).word, profile.FindWord("up"));
  EXPECT_EQ(step.Probability(step.successors[0]).raw(), 43690U);
  EXPECT_EQ(step.chain.words[0], profile.FindWord("up"));

  const Definition* definition =
      profile.FindDefinition("pick-step", 6747230722125098359);
  ASSERT_NE(definition, nullptr);
  const auto heat = HeatOf(profile, *definition, 8);
  EXPECT_EQ(heat.entries, 60U);
  EXPECT_EQ(heat.instructions[2].taken, 20U);
  EXPECT_EQ(heat.instructions[2].not_taken, 40U);
  EXPECT_EQ(profile.name(profile.FindName(";")).heat, 4U);
  EXPECT_FALSE(profile.runs.empty() || profile.histories.empty() ||
               profile.context_rows.empty() || profile.history_rows.empty());
}

TEST(ProfileFileTest, TheFrozenProfileOfAnotherVmKeepsItsOpcodes) {
  EXPECT_THAT(
      LoadProfile("testdata/frozen/v1-opcodes.fsprofile").value().opcodes,
      ::testing::ElementsAre("PUSH", "(opcode 1)", "AGAIN", "CALL", "TAIL",
                             "RETURN"));
}

TEST(ProfileFileTest, SavingWritesTheRecordsThatWereLoaded) {
  EXPECT_TRUE(Bytes(Sample()) == FileOf(RecordsOfSample()));
}

TEST(ProfileFileTest, ATableLargerThanARecordComesBackWhole) {
  Profile profile;
  profile.names.resize(200000);
  for (uint32_t i = 0; i < profile.names.size(); ++i) {
    profile.names[i].text = "\xff" + std::to_string(1000000 + i);
    profile.names[0].successors.push_back({NameId{i}, 1});
  }
  const Profile loaded = Load(Bytes(profile)).value();
  EXPECT_EQ(loaded.names.back().text, profile.names.back().text);
  EXPECT_EQ(loaded.names[0].successors.size(), 200000U);
}

TEST(ProfileFileTest, ACutAtAnyByteIsRefusedAsIncomplete) {
  const std::string bytes = Bytes(Sample());
  EXPECT_THAT(Refusal(""), HasSubstr("empty"));
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THAT(Refusal(bytes.substr(0, size)), HasSubstr("incomplete"))
        << size;
  }
}

TEST(ProfileFileTest, AnyFlippedBitIsRefusedOrChangesNothing) {
  const std::string bytes = Bytes(Sample());
  for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    const absl::StatusOr<Profile> profile = Load(damaged);
    EXPECT_TRUE(profile.ok() ? Bytes(*profile) == bytes
                             : !absl::IsInvalidArgument(profile.status()))
        << bit;
  }
}

TEST(ProfileFileTest, EachBrokenInvariantIsNamed) {
  constexpr WordId kFar{1000};
  const auto last = [](Profile& p) -> Word& { return p.words.back(); };
  const std::vector<std::pair<const char*, std::function<void(Profile&)>>>
      faults = {
          {"--depth", [](Profile& p) { p.knobs.depth = 5; }},
          {"count of traces", [](Profile& p) { p.incomplete_traces = 2; }},
          {"words are out of order", [&](Profile& p) { last(p).key = "("; }},
          {"2^62", [&](Profile& p) { last(p).heat = kMaxHeat; }},
          {"threshold", [&](Profile& p) { last(p).threshold = Q48::One(); }},
          {"impossible successor",
           [&](Profile& p) { last(p).successors[0].word = kFar; }},
          {"successors' sum",
           [&](Profile& p) {
             last(p).successors[0].folds = {UINT64_MAX, 9};
           }},
          {"chain holds", [&](Profile& p) { last(p).chain.Append(kFar); }},
          {"longer than", [&](Profile& p) { last(p).chain.length = 3; }},
          {"columns", [](Profile& p) { ++p.definitions[0].site_count; }},
          {"definition has",
           [&](Profile& p) { p.definitions.back().word = kFar; }},
          {"sites are out", [](Profile& p) { p.sites[0].position = 9; }},
          {"site has an unknown", [&](Profile& p) { p.sites[0].word = kFar; }},
          {"site has an impossible",
           [](Profile& p) { p.sites[0].successors[0].site = SiteId{1000}; }},
          {"site has an impossible",
           [](Profile& p) { p.sites[0].successors[0].step = Step::kReturn; }},
          {"name has",
           [](Profile& p) { p.names[0].successors[0].name = kNoName; }},
          {"run of words", [](Profile& p) { p.runs[0].words[1] = kNoWord; }},
          {"history is", [](Profile& p) { p.histories[0].successor = 9; }},
          {"context table",
           [&](Profile& p) { p.context_rows[0].successor = kFar; }},
          {"limit of 65536",
           [](Profile& p) { p.context_rows.resize(kMaxContextRows + 1); }},
          {"history table",
           [](Profile& p) {
             p.history_rows[0].probability = Q48::FromRaw(65537);
           }},
      };
  for (const auto& [message, damage] : faults) {
    Profile profile = Sample();
    damage(profile);
    EXPECT_THAT(Refusal(Bytes(profile)), HasSubstr(message));
  }
}

TEST(ProfileFileTest, RecordsThatDoNotFitAreRefused) {
  std::vector<pb::ProfileRecord> records = RecordsOfSample();
  records[1].mutable_words()->set_successor_counts(0, UINT32_MAX);
  EXPECT_THAT(Refusal(FileOf(records)), HasSubstr("columns"));
  EXPECT_THAT(Refusal(FileOf({})), HasSubstr("settings"));
  EXPECT_THAT(Refusal(FileOf({records[0], records[0]})), HasSubstr("settings"));
}

TEST(ProfileFileTest, ARecordOfAnUnknownKindIsSkipped) {
  std::vector<pb::ProfileRecord> records = RecordsOfSample();
  ASSERT_TRUE(records.emplace_back().ParseFromString("\x62\x01x"));
  EXPECT_TRUE(Bytes(Load(FileOf(records)).value()) == Bytes(Sample()));
}

TEST(ProfileFileTest, ASmallFileThatUnpacksToTooMuchIsRefused) {
  pb::ProfileRecord record;
  record.mutable_names()->add_texts(std::string(kMaxProfileBytes / 8, 'x'));
  EXPECT_THAT(Refusal(FileOf(std::vector(9, record))), HasSubstr("64 MiB"));
}

}  // namespace
}  // namespace forthsight::profile
