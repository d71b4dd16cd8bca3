#include "vm/sources.h"

#include <filesystem>
#include <system_error>
#include <vector>

#include "vm/vm.h"

namespace forthsight::vm {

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

FileSource::FileSource(Vm& vm, Cell id, File& file)
    : LineSource(vm, file.path), id_(id), file_(file) {
  file_.being_included = true;
}

FileSource::~FileSource() {
  file_.being_included = false;
  vm_.files().Close(id_);
}

bool FileSource::Read(std::string& line) {
  std::optional<Vm::Waiting> waiting;
  if (file_.may_block) waiting.emplace(vm_);
  const Cell start = file_.may_block ? -1 : ftell(file_.stream);
  if (!ReadLine(file_.stream, line)) return false;
  line_start_ = start;
  return true;
}

bool FileSource::Seek(Cell position, uint32_t line) {
  if (InputSource::Seek(position, line)) return true;
  if (line == 0 || fseek(file_.stream, position, SEEK_SET) != 0) return false;
  at.line = line - 1;
  return Refill();
}

bool TextSource::Read(std::string& line) {
  if (rest_.empty()) return false;
  line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  if (line.ends_with('\r')) line.pop_back();
  return true;
}

bool UserSource::Read(std::string& line) { return vm_.ReadUserLine(line); }

std::string FindSourceFile(Vm& vm, std::string_view name) {
  namespace fs = std::filesystem;
  std::vector<fs::path> folders;
  const std::vector<InputSource*>& sources = vm.input().sources();
  for (auto it = sources.rbegin(); it != sources.rend(); ++it) {
    if (const File* file = vm.files().Find((*it)->id())) {
      folders.push_back(fs::path(file->path).parent_path());
      break;
    }
  }
  folders.emplace_back();
  const std::vector<std::string>& search_path = vm.options().include_path;
  folders.insert(folders.end(), search_path.begin(), search_path.end());
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_directory(status)) return path;
  }
  return std::string(name);
}

}  // namespace forthsight::vm
