// The mode of the user's terminal. Once a program asks for keys, the terminal
// stays so until lines are wanted or the run ends: what is typed between two
// calls of KEY? would otherwise be echoed, and held for editing.

#ifndef FORTHSIGHT_VM_IO_TERMINAL_H_
#define FORTHSIGHT_VM_IO_TERMINAL_H_

#include <memory>

struct termios;

namespace forthsight::vm {

class Terminal {
 public:
  // If the descriptor is not a terminal's, nothing has any effect.
  explicit Terminal(int descriptor);
  ~Terminal();

  // Each key at once, with no echo.
  void GiveKeys();
  // The mode that it had before.
  void GiveLines();

 private:
  int descriptor_;
  // Set while it gives keys.
  std::unique_ptr<termios> before_;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_IO_TERMINAL_H_
