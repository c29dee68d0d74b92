// Facts about this build. CMake generates their definitions.
#pragma once

namespace poolbench::detail::build {

extern const char* const kVersion;
extern const char* const kCommit;
extern const char* const kCompiler;
extern const char* const kFlags;
extern const char* const kType;

}  // namespace poolbench::detail::build
