#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace poolbench::detail {

/// Sorts by rising key; items of one key keep their order. Clang warns that libstdc++ 12's
/// `std::stable_sort` calls a deprecated function, which fails a build with -Werror.
template <class Item, class KeyOf>
void sort_keeping_ties(std::vector<Item>& items, KeyOf key_of) {
  std::multimap<std::decay_t<std::invoke_result_t<KeyOf, const Item&>>, Item> sorted;
  for (Item& item : items) {
    auto key = std::invoke(key_of, std::as_const(item));
    sorted.emplace(std::move(key), std::move(item));
  }
  items.clear();
  for (auto& [key, item] : sorted) items.push_back(std::move(item));
}

}  // namespace poolbench::detail
