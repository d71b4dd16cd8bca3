#include "cli/repeated_input.h"

#include <unistd.h>

namespace forthsight::cli {

RepeatedInput::~RepeatedInput() {
  if (stream_ != nullptr) fclose(stream_);
}

FILE* RepeatedInput::Restart() {
  if (stream_ != nullptr) fclose(stream_);
  position_ = 0;
  stream_ =
      fopencookie(this, "r", {.read = [](void* self, char* to, size_t size) {
                    return static_cast<RepeatedInput*>(self)->Read(to, size);
                  }});
  return stream_;
}

ssize_t RepeatedInput::Read(char* to, size_t size) {
  if (position_ == seen_.size() && !ended_) {
    const ssize_t count = read(STDIN_FILENO, to, size);
    if (count < 0) return count;
    ended_ = count == 0;
    seen_.append(to, count);
  }
  const size_t count = seen_.copy(to, size, position_);
  position_ += count;
  return static_cast<ssize_t>(count);
}

}  // namespace forthsight::cli
