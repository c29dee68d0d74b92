#include "base/files.hpp"

#include <fcntl.h>

#include "base/descriptor.hpp"

namespace poolbench::detail {

void prepare_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot create the folder " + folder.string());
  // Permissions alone would miss a full disk, and tell root yes about /proc.
  write_file(folder / ".writable", "yes");
  std::filesystem::remove(folder / ".writable");
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  const std::string action = "cannot write " + path.string();
  const std::string draft = path.string() + ".part";
  const Descriptor file(or_throw(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), action.c_str()));
  try {
    file.write_all(content, action);
    or_throw(fdatasync(file.get()), action.c_str());
    or_throw(rename(draft.c_str(), path.c_str()), action.c_str());
  } catch (const std::system_error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace poolbench::detail
