#include "trace/recorder.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "trace/catalog.h"
#include "trace/limits.h"

namespace forthsight::trace {
namespace {

using Clock = std::chrono::steady_clock;

// Few enough events that the probe's buffers stay in the processor's cache.
constexpr uint64_t kLargestGrant = 1 << 16;
// The engine can overdraw a grant by one definition, and a few events more.
constexpr uint64_t kLargestStride =
    kLargestGrant + vm::kMaxDefinitionSites + 64;

constexpr uint64_t kSegmentBytes = 1 << 19;
// A deeper call stack is not worth repeating in every segment.
constexpr size_t kDeepestState = 2048;
constexpr auto kSampleInterval = std::chrono::milliseconds(1);

char PackEight(const bool* bits) {
  uint64_t bytes;
  std::memcpy(&bytes, bits, sizeof bytes);
  // Moves the low bit of byte n to bit 56 + n.
  return static_cast<char>(bytes * 0x0102'0408'1020'4080 >> 56);
}

}  // namespace

// All runs on the VM's thread, except Tick(). That touches the segment only
// while the VM is waiting, and under `mutex_`.
class Recorder::Session final : public vm::Observer {
 public:
  Session(vm::Vm& vm, RecordingProbe& probe, const RecorderOptions& options,
          TraceWriter writer)
      : vm_(vm),
        hot_(probe.hot),
        options_(options),
        // A segment that passes `max_bytes` is lost whole, so keep them small.
        segment_bytes_(
            std::clamp<uint64_t>(options.max_bytes / 8, 256, kSegmentBytes)),
        calls_(vm.machine()),
        catalog_(vm),
        writer_(std::move(writer)) {
    probe.calls = &calls_;
    probe.machine = &vm.machine();
    hot_ = {.next_branch = branches_.get(), .next_target = targets_.get()};
    Grant();
    vm.AddObserver(this);
    ticker_ = StartThreadWithoutSignals([this] { Tick(); });
  }
  ~Session() override { StopTicker(); }

  absl::StatusOr<Recording> Finish(std::optional<Ending> ending) {
    StopTicker();
    vm_.RemoveObserver(this);
    // Past the limit, the events do not lead to the end.
    if (Events() <= options_.max_events) {
      catalog_.AddEpilogue(std::move(ending));
    }
    Cut();
    return writer_.Finish();
  }

  void OnSource(vm::SourceId source, std::string_view path) override {
    if (options_.on_source) options_.on_source(path);
    catalog_.AddSource(source, path);
  }
  void OnLine(vm::SourceId source, uint32_t line,
              std::string_view text) override {
    catalog_.AddLine(source, line, text);
    CutIfDue();
  }
  void OnWord(vm::WordId word) override { catalog_.AddWord(word); }
  void OnCode(vm::CodeId code) override { catalog_.AddCode(code); }
  void OnAction(vm::WordId word) override {
    MoveTargets();  // They were performed with the old action.
    catalog_.NoteAction(word);
  }

  void OnLookup(std::string_view name) override {
    if (writer_.stopped() || Events() >= options_.max_events) return;
    const NameId id = catalog_.NameOf(name);
    if (id != kNone) segment_.lookups.push_back(id);
    CutIfDue();
  }

  void OnStart(vm::WordId word) override {
    SampleIfDue();  // The time was the starter's.
    starters_.push_back(Here());
    calls_.Start();
    performed_ = catalog_.TargetOf(word);
    AddMark(Mark::Kind::kStart, performed_, 0);
    if (--hot_.granted < 0) vm_.Post(vm::kRequestAttention);
  }
  void OnFinish() override {
    MoveTargets();
    performed_ = starters_.back().target;
    starters_.pop_back();
    calls_.Finish();
    AddMark(Mark::Kind::kFinish, 0, 0);
  }
  void OnStrayReturn(vm::SiteId to) override {
    const size_t popped = calls_.StrayReturn(to);
    // Otherwise no event follows, and OnFinish() says all that is needed.
    if (to != vm::kFinishSite) {
      AddMark(Mark::Kind::kReturn, vm::Index(to), popped);
    }
  }

  void OnAttention() override {
    const std::lock_guard lock(mutex_);
    SampleIfDue();
    if (const size_t popped = calls_.Discard(); popped != 0) {
      AddMark(Mark::Kind::kDiscard, 0, popped);
    }
    MoveTargets();
    MoveBranches();
    CutIfDue();
    Grant();
  }
  void OnWait(bool waiting) override {
    const std::lock_guard lock(mutex_);
    waits_ += waiting ? 1 : -1;
  }

 private:
  uint64_t Events() const { return events_when_spent_ - hot_.granted; }
  uint64_t SegmentEvents() const { return Events() - segment_.first_event; }

  void Grant() {
    // An event pushes one entry, or two if it is started, so the engine asks
    // again before the shadow stack can pass its limit.
    const int64_t room = (calls_.full() - calls_.top) / 2 - 1;
    const uint64_t events = Events();
    hot_.granted = std::clamp<int64_t>(
        room, 0, static_cast<int64_t>(std::min(kLargestGrant, segment_bytes_)));
    events_when_spent_ = events + hot_.granted;
  }

  // Where the last event was, or the built-in that a started word went back to.
  Position Here() {
    MoveTargets();
    const vm::Machine& machine = vm_.machine();
    return {vm::Index(machine.site),
            machine.target == vm::kNoWord ? kNone : performed_};
  }

  void AddMark(Mark::Kind kind, uint32_t operand, uint64_t amount) {
    segment_.marks.push_back(
        {static_cast<uint32_t>(SegmentEvents()), kind, operand, amount});
  }

  void MoveTargets() {
    for (const vm::WordId* word = targets_.get(); word != hot_.next_target;
         ++word) {
      performed_ = catalog_.TargetOf(*word);
      segment_.targets.push_back(performed_);
    }
    hot_.next_target = targets_.get();
  }

  // Leaves behind those that do not fill a byte.
  void MoveBranches() {
    const bool* bit = branches_.get();
    const size_t bytes = (hot_.next_branch - bit) / 8;
    if (bytes == 0) return;
    segment_.branches.resize(segment_.branches.size() + bytes);
    for (char& byte : std::span(segment_.branches).last(bytes)) {
      byte = PackEight(bit);
      bit += 8;
    }
    hot_.next_branch =
        std::copy<const bool*>(bit, hot_.next_branch, branches_.get());
  }

  void SampleIfDue() {
    if (!sample_due_.load(std::memory_order_relaxed)) return;
    sample_due_ = false;
    const Clock::time_point now = Clock::now();
    const std::chrono::nanoseconds elapsed = now - last_sample_;
    last_sample_ = now;
    AddMark(Mark::Kind::kSample, 0,
            std::min<uint64_t>(elapsed.count(), kMaxSampleNanoseconds));
  }

  size_t PendingBytes() const {
    return catalog_.pending_bytes() + segment_.branches.size() +
           2 * (segment_.targets.size() + segment_.lookups.size()) +
           4 * segment_.marks.size();
  }

  void CutIfDue() {
    if (flush_due_.load(std::memory_order_relaxed) ||
        PendingBytes() >= segment_bytes_ ||
        SegmentEvents() > kMaxSegmentEvents - kLargestStride ||
        (Events() > options_.max_events && !writer_.stopped())) {
      Cut();
    }
  }

  // Hands the segment to the writer, and begins the next.
  void Cut() {
    flush_due_ = false;
    if (SegmentEvents() == 0 && PendingBytes() == 0) return;
    const Clock::time_point began = Clock::now();
    MoveTargets();
    MoveBranches();
    const auto odd_bits = hot_.next_branch - branches_.get();
    segment_.branch_count = 8 * segment_.branches.size() + odd_bits;
    std::fill_n(hot_.next_branch, 8, false);
    segment_.branches += PackEight(branches_.get());
    hot_.next_branch = branches_.get();
    segment_.events = static_cast<uint32_t>(SegmentEvents());

    const bool past_limit =
        Events() > options_.max_events && !writer_.stopped();
    if (past_limit) Truncate();
    writer_.Write(catalog_.Take(),
                  std::exchange(segment_, {.first_event = Events(),
                                           .state = StateHere()}));
    if (past_limit) {
      // Finish() gives the result again.
      writer_
          .Finish(absl::StrCat("the trace may hold at most ",
                               options_.max_events, " events"))
          .IgnoreError();
    }
    // Waiting for the writer is not the program's time; waiting for input is.
    if (waits_ == 0) last_sample_ += Clock::now() - began;
  }

  void Truncate() {
    segment_.events =
        static_cast<uint32_t>(options_.max_events - segment_.first_event);
    segment_.truncated = true;
    std::erase_if(segment_.marks, [&](const Mark& mark) {
      return mark.count >= segment_.events;
    });
  }

  std::optional<State> StateHere() {
    if (calls_.entries().size() > kDeepestState) return std::nullopt;
    State state = {Here()};
    for (const vm::SiteId site : calls_.entries()) {
      if (site == vm::ShadowStack::kFloor) {
        state.starts.push_back({starters_[state.starts.size()],
                                static_cast<uint32_t>(state.calls.size())});
      } else {
        state.calls.push_back(vm::Index(site));
      }
    }
    return state;
  }

  void Tick() {
    const Clock::duration interval =
        options_.timed ? std::min<Clock::duration>(kSampleInterval,
                                                   options_.flush_interval)
                       : options_.flush_interval;
    Clock::time_point last_flush = Clock::now();
    std::unique_lock lock(mutex_);
    while (!wake_ticker_.wait_for(lock, interval, [&] { return finishing_; }) &&
           !writer_.stopped()) {
      if (options_.timed) sample_due_ = true;
      if (Clock::now() - last_flush >= options_.flush_interval) {
        last_flush = Clock::now();
        flush_due_ = true;
        if (waits_ > 0) Cut();
      }
      vm_.Post(vm::kRequestAttention);
    }
  }

  void StopTicker() {
    if (!ticker_.joinable()) return;
    {
      const std::lock_guard lock(mutex_);
      finishing_ = true;
    }
    wake_ticker_.notify_one();
    ticker_.join();
  }

  vm::Vm& vm_;
  RecordingProbe::Hot& hot_;
  const RecorderOptions& options_;
  const uint64_t segment_bytes_;

  // The probe's buffers. Only the part in use is ever touched.
  const std::unique_ptr<bool[]> branches_{new bool[kLargestStride]};
  const std::unique_ptr<vm::WordId[]> targets_{new vm::WordId[kLargestStride]};
  vm::ShadowStack calls_;
  uint64_t events_when_spent_ = 0;

  std::vector<Position> starters_;
  TargetId performed_ = kNone;  // The target that Machine::target stands for.
  Catalog catalog_;
  Segment segment_;
  Clock::time_point last_sample_ = Clock::now();
  BackgroundWriter writer_;

  std::atomic<bool> sample_due_ = false;
  std::atomic<bool> flush_due_ = false;
  std::mutex mutex_;
  std::condition_variable wake_ticker_;
  int waits_ = 0;
  bool finishing_ = false;
  std::thread ticker_;
};

Recorder::Recorder(RecorderOptions options) : options_(std::move(options)) {}

Recorder::~Recorder() = default;

absl::Status Recorder::Start(vm::Vm& vm, proto::ContainerWriter::Sink sink) {
  TraceWriter writer(std::move(sink), {.timed = options_.timed,
                                       .max_bytes = options_.max_bytes});
  if (absl::Status status = writer.CheckHeader(); !status.ok()) return status;
  session_ = std::make_unique<Session>(vm, probe_, options_, std::move(writer));
  return absl::OkStatus();
}

absl::StatusOr<Recording> Recorder::Finish(std::optional<Ending> ending) {
  return session_->Finish(std::move(ending));
}

}  // namespace forthsight::trace
