#include "proto/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace forthsight::proto {
namespace {

absl::Status CannotRead(const std::string& path, const std::string& cause) {
  return absl::NotFoundError(absl::StrCat("cannot read ", path, ": ", cause));
}

absl::Status CannotRead(const std::string& path, int error) {
  return CannotRead(path, std::generic_category().message(error));
}

}  // namespace

struct InputFile::Contents {
  ~Contents() {
    if (descriptor >= 0) close(descriptor);
  }

  int descriptor = -1;
  std::string bytes;  // If there is no descriptor.
};

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  auto contents = std::make_shared<Contents>();
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  contents->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  if (contents->descriptor < 0 || fstat(contents->descriptor, &status) != 0) {
    return CannotRead(path, errno);
  }
  if (S_ISDIR(status.st_mode)) return CannotRead(path, EISDIR);
  if (!S_ISREG(status.st_mode)) {
    return CannotRead(path,
                      "it is a pipe or a device; save it to a file first");
  }
  return InputFile(path, status.st_size, std::move(contents));
}

InputFile InputFile::FromBytes(std::string name, std::string bytes) {
  auto contents = std::make_shared<Contents>();
  const uint64_t size = bytes.size();
  contents->bytes = std::move(bytes);
  return InputFile(std::move(name), size, std::move(contents));
}

absl::StatusOr<std::string> InputFile::Read(uint64_t offset,
                                            size_t count) const {
  if (offset >= size_) return std::string();
  count = std::min<uint64_t>(count, size_ - offset);
  if (contents_->descriptor < 0) return contents_->bytes.substr(offset, count);

  std::string bytes(count, '\0');
  size_t done = 0;
  while (done < count) {
    const ssize_t got = pread(contents_->descriptor, bytes.data() + done,
                              count - done, static_cast<off_t>(offset + done));
    if (got == 0) return CannotRead(name_, "it shrank while it was being read");
    if (got < 0 && errno != EINTR) return CannotRead(name_, errno);
    if (got > 0) done += got;
  }
  return bytes;
}

}  // namespace forthsight::proto
