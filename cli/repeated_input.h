// Standard input for a program that is run several times. Each run reads what
// the earlier ones read, and only then any more.

#ifndef FORTHSIGHT_CLI_REPEATED_INPUT_H_
#define FORTHSIGHT_CLI_REPEATED_INPUT_H_

#include <cstdio>
#include <string>

namespace forthsight::cli {

class RepeatedInput {
 public:
  RepeatedInput() = default;
  RepeatedInput(const RepeatedInput&) = delete;
  RepeatedInput& operator=(const RepeatedInput&) = delete;
  ~RepeatedInput();

  // A stream from the start, which lasts until the next is asked for.
  FILE* Restart();

 private:
  ssize_t Read(char* to, size_t size);

  FILE* stream_ = nullptr;
  std::string seen_;
  size_t position_ = 0;
  bool ended_ = false;
};

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_REPEATED_INPUT_H_
