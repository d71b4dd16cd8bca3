// The files that a program has open, and those that it has included.

#ifndef FORTHSIGHT_VM_IO_FILES_H_
#define FORTHSIGHT_VM_IO_FILES_H_

#include <cstdio>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "vm/engine/cell.h"

namespace forthsight::vm {

struct File {
  // Null once closed.
  FILE* stream = nullptr;
  std::string path;
  // A pipe or terminal: reading it belongs inside a Vm::Waiting.
  bool may_block = false;
  // The text interpreter is reading it, so it cannot be closed.
  bool being_included = false;
};

class Files {
 public:
  static constexpr Cell kStandardInput = 1;
  static constexpr Cell kStandardOutput = 2;
  static constexpr Cell kStandardError = 3;

  // With `allowed` false, no file can be opened.
  Files(FILE* input, FILE* output, FILE* errors, bool allowed);
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files();

  bool allowed() const { return allowed_; }

  // Takes the flags of open(2). Gives a file id, or a negative ior.
  Cell Open(std::string_view path, int flags);
  // Gives an ior. The standard streams are only flushed.
  Cell Close(Cell id);
  // Gives an ior.
  Cell Write(Cell id, std::string_view text);
  // Null if no such file is open. The pointer lasts as long as the table.
  File* Find(Cell id);

  // Where source files are looked for. "." is the folder of the file being
  // included, and "~+" is the working directory.
  std::vector<std::string>& search_path() { return search_path_; }

  // The canonical paths of the files included so far, for REQUIRED.
  const std::set<std::string>& included() const { return included_; }
  // Gives whether the path is new.
  bool AddIncluded(std::string path);
  // For MARKER: forgets all but the oldest few.
  void KeepIncluded(size_t count);

 private:
  bool allowed_;
  std::vector<File> files_;
  std::vector<std::string> search_path_ = {".", "~+"};
  std::set<std::string> included_;
  std::vector<std::set<std::string>::iterator> included_in_order_;
};

// Reads up to LF, CRLF or CR, which is dropped. Gives false at the end of the
// file, and throws if the read fails or the line is too long.
bool ReadLine(FILE* stream, std::string& line);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_IO_FILES_H_
