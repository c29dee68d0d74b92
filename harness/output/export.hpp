#pragma once

#include <string>

#include "base/catalogue.hpp"
#include "harness/model/results.hpp"

namespace poolbench::detail {

struct ExportFormat {
  std::string name;
  std::string (*write)(const Results&);
};

inline Catalogue<ExportFormat>& export_formats() {
  static Catalogue<ExportFormat> catalogue("format");
  return catalogue;
}

}  // namespace poolbench::detail
