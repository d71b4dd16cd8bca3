// Writes the trace of another VM, one executed word at a time:
//
//   forthsight::TraceWriter writer("run.fstrace");
//   const auto add = writer.Define("ADD");
//   writer.Add(add);
//   writer.Close();
//
// Its memory does not grow with the run. One thread at a time may use it.

#ifndef FORTHSIGHT_TRACE_WRITER_H_
#define FORTHSIGHT_TRACE_WRITER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "forthsight/error.h"

namespace forthsight {

class TraceWriter {
 public:
  enum class Word : uint32_t {};

  // Throws Error if `path` cannot be written.
  explicit TraceWriter(const std::string& path);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;
  // Without Close(), it leaves no file.
  ~TraceWriter();

  // The same name, byte for byte, gives the same word. Throws Error for a name
  // that is empty or holds a line feed, and the trace can then not be finished.
  Word Define(std::string_view name);
  // Appends one event. `word` must come from this writer.
  void Add(Word word);

  // The file appears now, whole, or this throws Error. Call it once, last.
  void Close();

 private:
  struct State;

  State& Open();

  std::unique_ptr<State> state_;
};

}  // namespace forthsight

#endif  // FORTHSIGHT_TRACE_WRITER_H_
