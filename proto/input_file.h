// A file that several threads can read at once, each from its own offset.

#ifndef FORTHSIGHT_PROTO_INPUT_FILE_H_
#define FORTHSIGHT_PROTO_INPUT_FILE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace forthsight::proto {

// Copies are cheap, and share the open file.
class InputFile {
 public:
  // Refuses anything but a regular file.
  static absl::StatusOr<InputFile> Open(const std::string& path);
  // A file held in memory. `name` stands for it in messages.
  static InputFile FromBytes(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  // As it was when opened: what a writer adds later is not seen.
  uint64_t size() const { return size_; }

  // Gives fewer than `count` bytes only at the end of the file.
  absl::StatusOr<std::string> Read(uint64_t offset, size_t count) const;

 private:
  struct Contents;

  InputFile(std::string name, uint64_t size,
            std::shared_ptr<const Contents> contents)
      : name_(std::move(name)), size_(size), contents_(std::move(contents)) {}

  std::string name_;
  uint64_t size_;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace forthsight::proto

#endif  // FORTHSIGHT_PROTO_INPUT_FILE_H_
