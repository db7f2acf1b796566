#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include <xorcube/error.hpp>

namespace xorcube::test {

/// Use as EXPECT_TRUE(fails_with("text", [&] { ... })).
template <class Call>
testing::AssertionResult fails_with(std::string_view text, Call call) {
  try {
    call();
  } catch (const Error& error) {
    if (std::string_view{error.what()}.find(text) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace xorcube::test
