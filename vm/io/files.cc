#include "vm/io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "vm/engine/limits.h"
#include "vm/engine/throw.h"

namespace forthsight::vm {

Files::Files(FILE* input, FILE* output, FILE* errors, bool allowed)
    : allowed_(allowed) {
  files_.reserve(kMaxOpenFiles);
  files_.push_back({input, "<stdin>", true});
  files_.push_back({output, "<stdout>", true});
  files_.push_back({errors, "<stderr>", true});
}

Files::~Files() {
  for (size_t id = kStandardOutput; id <= files_.size(); ++id)
    Close(Signed(id));
}

Cell Files::Open(std::string_view path, int flags) {
  if (!allowed_) return IorFromErrno(EACCES);
  if (path.find('\0') != path.npos) return IorFromErrno(ENOENT);
  const auto free = std::find_if(files_.begin(), files_.end(),
                                 [](const File& f) { return !f.stream; });
  const size_t index = free - files_.begin();
  if (index == kMaxOpenFiles) return IorFromErrno(EMFILE);

  std::string name(path);
  const int descriptor = open(name.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return IorFromErrno(errno);
  const int access = flags & O_ACCMODE;
  struct stat status {};
  fstat(descriptor, &status);
  FILE* stream = nullptr;
  errno = EISDIR;
  if (!S_ISDIR(status.st_mode)) {
    stream = fdopen(descriptor, access == O_RDONLY   ? "r"
                                : access == O_WRONLY ? "w"
                                                     : "r+");
  }
  if (stream == nullptr) {
    const Cell ior = IorFromErrno(errno);
    close(descriptor);
    return ior;
  }
  if (index == files_.size()) files_.emplace_back();
  files_[index] = {stream, std::move(name), !S_ISREG(status.st_mode)};
  return Signed(index + 1);
}

Cell Files::Close(Cell id) {
  File* file = Find(id);
  if (file == nullptr) return IorFromErrno(EBADF);
  if (file->being_included) return IorFromErrno(EBUSY);
  const int result = id <= kStandardError
                         ? fflush(file->stream)
                         : fclose(std::exchange(file->stream, nullptr));
  return result == 0 ? 0 : IorFromErrno(errno);
}

Cell Files::Write(Cell id, std::string_view text) {
  const File* file = Find(id);
  if (file == nullptr) return IorFromErrno(EBADF);
  // Keeps the two in order where they go to one place.
  if (id == kStandardError) fflush(Find(kStandardOutput)->stream);
  if (fwrite(text.data(), 1, text.size(), file->stream) == text.size())
    return 0;
  const Cell ior = IorFromErrno(errno);
  clearerr(file->stream);
  return ior;
}

File* Files::Find(Cell id) {
  if (id < 1 || id > Signed(files_.size())) return nullptr;
  File& file = files_[id - 1];
  return file.stream == nullptr ? nullptr : &file;
}

bool Files::AddIncluded(std::string path) {
  const auto [entry, added] = included_.insert(std::move(path));
  if (added) included_in_order_.push_back(entry);
  return added;
}

void Files::KeepIncluded(size_t count) {
  for (; included_in_order_.size() > count; included_in_order_.pop_back()) {
    included_.erase(included_in_order_.back());
  }
}

bool ReadLine(FILE* stream, std::string& line) {
  line.clear();
  int c = 0;
  while ((c = getc_unlocked(stream)) != EOF && c != '\n' && c != '\r') {
    if (line.size() == kMaxLineBytes) throw Throw{kParsedStringOverflow};
    line.push_back(static_cast<char>(c));
  }
  if (c == EOF && ferror(stream) != 0) {
    const Cell ior = errno == EINTR ? kUserInterrupt : IorFromErrno(errno);
    clearerr(stream);
    throw Throw{ior};
  }
  if (c == EOF && line.empty()) return false;
  if (c == '\r' && (c = getc_unlocked(stream)) != '\n') ungetc(c, stream);
  return true;
}

}  // namespace forthsight::vm
