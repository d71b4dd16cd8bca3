#include "cli/prompt.h"

#include <histedit.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <memory>
#include <string>

#include "cli/signals.h"
#include "vm/fault_report.h"

namespace forthsight::cli {
namespace {

class LineEditor {
 public:
  explicit LineEditor(const vm::Options& options) : history_(history_init()) {
    constexpr int kHistoryLines = 1000;
    // libedit takes the terminal's encoding from the locale.
    std::setlocale(LC_CTYPE, "");
    editor_ =
        el_init("forthsight", options.input, options.output, options.errors);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(
        editor_, EL_PROMPT, +[](EditLine*) { return ""; });
    el_set(editor_, EL_HIST, history, history_);
    history(history_, &event_, H_SETSIZE, kHistoryLines);
    history(history_, &event_, H_SETUNIQUE, 1);
    if (const char* home = std::getenv("HOME")) {
      history_path_ = std::string(home) + "/.forthsight_history";
      history(history_, &event_, H_LOAD, history_path_.c_str());
    }
  }
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() {
    el_end(editor_);
    history_end(history_);
  }

  bool Read(std::string& line) {
    el_resize(editor_);
    int length = 0;
    const char* text = el_gets(editor_, &length);
    if (text == nullptr && length < 0 && errno == EINTR)
      throw vm::Throw{vm::kUserInterrupt};
    if (text == nullptr) return false;
    line = text;
    if (line.ends_with('\n')) line.pop_back();
    if (!line.empty()) {
      history(history_, &event_, H_ENTER, line.c_str());
      history(history_, &event_, H_SAVE, history_path_.c_str());
    }
    return true;
  }

 private:
  History* history_;
  HistEvent event_{};
  std::string history_path_;
  EditLine* editor_ = nullptr;
};

}  // namespace

bool AtTerminal(const vm::Options& options) {
  return isatty(fileno(options.input)) != 0 &&
         isatty(fileno(options.output)) != 0;
}

void UseLineEditor(vm::Options& options) {
  options.read_line = [editor = std::make_shared<LineEditor>(options)](
                          std::string& line) { return editor->Read(line); };
}

vm::Outcome RunPrompt(vm::Vm& vm) {
  const SignalsToRequests signals(vm.machine(), vm::kRequestInterrupt);
  FILE* const errors = vm.options().errors;
  fputs("forthsight: type Forth; bye or Ctrl-D leaves\n", errors);
  for (;;) {
    const vm::Outcome outcome = vm.RunUserInput(
        [&] { vm.Type(vm.compiler().compiling() ? " compiled\n" : " ok\n"); });
    // Ctrl-D leaves the cursor within a line.
    if (outcome.kind == vm::Outcome::kDone) fputc('\n', errors);
    if (outcome.kind != vm::Outcome::kThrown &&
        outcome.kind != vm::Outcome::kQuit) {
      return outcome;
    }
    // A terminal that has gone away would fail for ever.
    if (!AtTerminal(vm.options())) return outcome;
    fputc('\n', errors);
    const bool idle =
        outcome.code == vm::kUserInterrupt && vm.fault().backtrace.empty();
    if (outcome.kind == vm::Outcome::kThrown && !idle)
      fputs(vm::ReportFault(vm).c_str(), errors);
  }
}

}  // namespace forthsight::cli
