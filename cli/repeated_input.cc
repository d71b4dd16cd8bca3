#include "cli/repeated_input.h"

#include <unistd.h>

namespace forthsight::cli {

RepeatedInput::~RepeatedInput() {
  if (stream_ != nullptr) fclose(stream_);
}

FILE* RepeatedInput::Next() {
  if (stream_ != nullptr) {
    fclose(stream_);
    return stream_ = fmemopen(kept_.data(), kept_.size(), "r");
  }
  stream_ = fopencookie(this, "r", {.read = ReadAndKeep});
  // KEY? polls the stream's descriptor, and KEY sets the terminal's mode
  // through it. glibc has no call to give one to such a stream, and never
  // closes it.
  stream_->_fileno = STDIN_FILENO;
  return stream_;
}

ssize_t RepeatedInput::ReadAndKeep(void* self, char* to, size_t size) {
  const ssize_t count = read(STDIN_FILENO, to, size);
  if (count > 0) static_cast<RepeatedInput*>(self)->kept_.append(to, count);
  return count;
}

}  // namespace forthsight::cli
