// Standard input for a program that is run several times. The first run reads
// it as it comes, and the later ones are given what that one took.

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

  // The stream for one more run, which lasts until the next is asked for.
  FILE* Next();

 private:
  static ssize_t ReadAndKeep(void* self, char* to, size_t size);

  FILE* stream_ = nullptr;
  std::string kept_;
};

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_REPEATED_INPUT_H_
