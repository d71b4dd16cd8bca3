#include "vm/text/sources.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "vm/vm.h"

namespace forthsight::vm {
namespace {

namespace fs = std::filesystem;

fs::path IncludingFolder(Vm& vm) {
  const std::vector<InputSource*>& sources = vm.input().sources();
  for (auto it = sources.rbegin(); it != sources.rend(); ++it) {
    if (const File* file = vm.files().Find((*it)->id())) {
      return fs::path(file->path).parent_path();
    }
  }
  return {};
}

// As in gforth, ~+ is the working directory and ~ is the home directory.
fs::path Expanded(std::string_view path) {
  if (path == "~+") return {};
  if (path.starts_with("~+/")) return path.substr(3);
  const char* home = std::getenv("HOME");
  if (home != nullptr && (path == "~" || path.starts_with("~/"))) {
    return std::string(home).append(path.substr(1));
  }
  return path;
}

}  // namespace

LineSource::LineSource(Vm& vm, std::string_view path)
    : vm_(vm), buffer_(vm.heap(), vm.memory()) {
  at.source = vm.input().AddSource(path);
}

bool LineSource::Refill() {
  Vm::Check(vm_.Attend());
  if (!Read(line_)) return false;
  if (line_.size() > kMaxLineBytes) throw Throw{kParsedStringOverflow};
  std::string_view line = line_;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (++at.line == 1 && line.starts_with(kByteOrderMark)) {
    line.remove_prefix(kByteOrderMark.size());
  }
  if (at.line == 1 &&
      (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff"))) {
    vm_.Fail(kUnsupported, "the source is in UTF-16; save it as UTF-8");
  }
  vm_.observer().OnLine(at.source, at.line, line);
  text = buffer_.Assign(at.line == 1 && line.starts_with("#!") ? "" : line);
  return true;
}

bool LineSource::Seek(Cell position, uint32_t line) {
  if (InputSource::Seek(position, line)) return true;
  if (line == 0 || !MoveTo(position)) return false;
  at.line = line - 1;
  return Refill();
}

FileSource::FileSource(Vm& vm, Cell id, File& file)
    : LineSource(vm, file.path), id_(id), file_(file) {
  file_.being_included = true;
}

FileSource::~FileSource() {
  file_.being_included = false;
  vm_.files().Close(id_);
}

bool FileSource::Read(std::string& line) {
  if (id_ == Files::kStandardInput) vm_.files().terminal().GiveLines();
  Stream& stream = file_.stream;
  const Cell start = stream.device().traits().may_block ? -1 : stream.Tell();
  if (!stream.ReadLine(line)) return false;
  line_start_ = start;
  return true;
}

bool FileSource::MoveTo(Cell position) {
  return file_.stream.Seek(position) == 0;
}

bool TextSource::Read(std::string& line) {
  if (next_ >= whole_.size()) return false;
  line_start_ = Signed(next_);
  const size_t end =
      std::min(whole_.find_first_of("\r\n", next_), whole_.size());
  line = whole_.substr(next_, end - next_);
  next_ = end + (whole_.substr(end, 2) == "\r\n" ? 2 : 1);
  return true;
}

bool TextSource::MoveTo(Cell position) {
  if (static_cast<UCell>(position) >= whole_.size()) return false;
  next_ = position;
  return true;
}

bool UserSource::Read(std::string& line) { return vm_.ReadUserLine(line); }

std::string FindSourceFile(Vm& vm, std::string_view name) {
  std::vector<std::string> folders = vm.files().search_path();
  if (name.starts_with("~/") || name.starts_with("~+/")) return Expanded(name);
  const bool beside = name.starts_with("./") && !name.starts_with(".//");
  if (beside) folders.insert(folders.begin(), ".");
  for (const std::string& folder : folders) {
    const fs::path path =
        (folder == "." ? IncludingFolder(vm) : Expanded(folder)) /
        name.substr(beside ? 2 : 0);
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_directory(status)) return path;
  }
  return std::string(name);
}

}  // namespace forthsight::vm
