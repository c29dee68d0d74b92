#pragma once

#include <array>
#include <string>

#include "harness/results/results.hpp"

namespace poolbench::detail {

std::string export_csv(const Results& results);
std::string export_markdown(const Results& results);
std::string export_github_smaller(const Results& results);
std::string export_github_bigger(const Results& results);
std::string export_bencher(const Results& results);

struct ExportFormat {
  const char* name;
  std::string (*write)(const Results&);
};

inline constexpr auto kExportFormats = std::to_array<ExportFormat>({
    {"csv", export_csv},
    {"markdown", export_markdown},
    {"github-smaller", export_github_smaller},
    {"github-bigger", export_github_bigger},
    {"bencher", export_bencher},
});

}  // namespace poolbench::detail
