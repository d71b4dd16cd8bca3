#include "vm/io/terminal.h"

#include <termios.h>

namespace forthsight::vm {

Terminal::Terminal(int descriptor) : descriptor_(descriptor) {}

Terminal::~Terminal() { GiveLines(); }

void Terminal::GiveKeys() {
  if (descriptor_ < 0 || before_ != nullptr) return;
  termios mode{};
  if (tcgetattr(descriptor_, &mode) != 0) {
    descriptor_ = -1;
    return;
  }
  before_ = std::make_unique<termios>(mode);
  mode.c_lflag &= ~(ICANON | ECHO);
  mode.c_iflag &= ~ICRNL;
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  tcsetattr(descriptor_, TCSANOW, &mode);
}

void Terminal::GiveLines() {
  if (before_ != nullptr) tcsetattr(descriptor_, TCSANOW, before_.get());
  before_ = nullptr;
}

}  // namespace forthsight::vm
