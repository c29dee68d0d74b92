#include "base/catalogue.hpp"

#include <gtest/gtest.h>

namespace poolbench::detail {
namespace {

struct Named {
  std::string name;
  bool from_user;
};

Catalogue<Named> catalogue_of(const std::string& name, std::initializer_list<bool> from_user) {
  Catalogue<Named> catalogue("pool", {"late"});
  for (const bool each : from_user) catalogue.add({name, each}, each);
  return catalogue;
}

TEST(Catalogue, AUserKeepsANameThatALaterReleaseAlsoUses) {
  for (const bool user_first : {true, false}) {
    const auto catalogue = catalogue_of("Late", {user_first, !user_first});
    EXPECT_EQ(catalogue.all().size(), 1U);
    EXPECT_TRUE(catalogue.find("late").from_user);
  }
}

TEST(Catalogue, AnyOtherRepeatedNameIsAFault) {
  EXPECT_THROW(std::ignore = catalogue_of("early", {false, true}).all(), UsageError);
  EXPECT_THROW(std::ignore = catalogue_of("late", {false, true, true}).all(), UsageError);
}

}  // namespace
}  // namespace poolbench::detail
