#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <string>

#include <xorcube/profile.hpp>

#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::fails_with;

/// Only the keys that format 1 requires.
constexpr std::string_view minimal = R"({"format": 1,
  "links": [{"class": "shared-cache", "transport": "mpi", "tau": 1.9e-7, "mu": 7.5e-11,
             "segments": [{"from_bytes": 0, "tau": 1.7e-7, "mu": 1.5e-10}]}]})";

/// Every key of format 1. Users have such files, so this text must load in every release.
constexpr std::string_view complete = R"({"format": 1,
  "origin": {"host": "n01", "mpi_library": "Open MPI", "ranks": 8, "nodes": 2,
             "shared_cores": false},
  "links": [{"class": "network", "transport": "mpi", "tau": 2e-6, "mu": 1e-10, "gap": 3e-7,
             "contention": 2.5,
             "segments": [{"from_bytes": 0, "tau": 1e-6, "mu": 2e-10},
                          {"from_bytes": 4096, "tau": 4e-6, "mu": 9e-11}],
             "exchange_segments": [{"from_bytes": 0, "tau": 3e-6, "mu": 3e-10}],
             "accuracy": {"tau": {"low": 1.5e-6, "high": 2.5e-6},
                          "mu": {"low": 8e-11, "high": 1.2e-10},
                          "median_error": 0.02, "worst_error": 0.25}},
            {"class": "numa", "transport": "shm", "tau": 1e-7, "mu": 5e-11,
             "segments": [{"from_bytes": 0, "tau": 1e-7, "mu": 5e-11}]}],
  "gamma": 2e-11,
  "local": {"scan": [{"from_bytes": 0, "tau": 2e-8, "mu": 4e-11}]}})";

std::string with(std::string_view from, std::string_view to) {
  std::string text{complete};
  return text.replace(text.find(from), from.size(), to);
}

TEST(Profile, NeedsOnlyTheFixedKeys) {
  const Link link{LinkClass::shared_cache, Transport::mpi, 1.9e-7, 7.5e-11,
                  {{0, 1.7e-7, 1.5e-10}},  1.9e-7};
  EXPECT_EQ(parse_profile(minimal, "p"), Profile{{link}});
}

TEST(Profile, ReadsEveryKeyOfFormatOne) {
  const Profile profile = parse_profile(complete, "p");
  ASSERT_EQ(profile.links.size(), 2U);
  const Link network{.tau = 2e-6,
                     .mu = 1e-10,
                     .segments = {{0, 1e-6, 2e-10}, {4096, 4e-6, 9e-11}},
                     .gap = 3e-7,
                     .exchange_segments = {{0, 3e-6, 3e-10}},
                     .contention = 2.5,
                     .accuracy = Accuracy{{1.5e-6, 2.5e-6}, {8e-11, 1.2e-10}, 0.02, 0.25}};
  EXPECT_EQ(profile.links[0], network);
  EXPECT_EQ(profile.links[1].transport, Transport::shm);
  EXPECT_EQ(profile.gamma, 2e-11);
  EXPECT_EQ(profile.local.at("scan"), (std::vector<Segment>{{0, 2e-8, 4e-11}}));
  EXPECT_EQ(profile.origin, (Origin{"n01", "Open MPI", 8, 2, false}));
}

TEST(Profile, ReadsBackExactly) {
  Profile profile = parse_profile(complete, "p");
  profile.gamma = 1e-10 / 3;
  profile.links[1].gap = 0;
  profile.origin->host = "a \"quoted\" näme";
  EXPECT_EQ(parse_profile(to_json(profile), "p"), profile);
  EXPECT_EQ(parse_profile(to_json({}), "p"), Profile{});
}

TEST(Profile, AcceptsWhatEditorsAndLaterReleasesAdd) {
  const Profile clean = parse_profile(complete, "p");
  EXPECT_EQ(parse_profile("\xEF\xBB\xBF" + with("\n", "\r\n"), "p"), clean);
  EXPECT_EQ(parse_profile("// the old cluster\n" + std::string{complete}, "p"), clean);
  EXPECT_EQ(parse_profile(with("4096", "4.096e3"), "p"), clean);
  EXPECT_EQ(parse_profile(with("\"gap\"", "\"jitter\": [1], \"gap\""), "p"), clean);
}

TEST(Profile, NamesTheSourceAndTheDamagedField) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "not valid JSON"},
      {std::string{complete.substr(0, 200)}, "not valid JSON: parse error at line"},
      {with("2e-6", "1e999"), "not valid JSON"},
      {"[]", "the profile must be an object"},
      {"{}", "format is missing"},
      {R"({"format": 2})", "format is 2, newer than the 1"},
      {R"({"format": 0})", "format must be at least 1"},
      {R"({"format": 1, "links": {}})", "links must be an array"},
      {with("\"mu\": 1e-10,", ""), "links[0].mu is missing"},
      {with("2e-6", "\"2e-6\""), "links[0].tau must be a number"},
      {with("4e-6", "-4e-6"), "links[0].segments[1].tau must be at least 0"},
      {with("3e-7", "1e300"), "links[0].gap must be at most"},
      {with("2.5,", "0.5,"), "links[0].contention must be at least 1"},
      {with("4096", "0"), "links[0].segments[1].from_bytes must be above"},
      {with("4096", "1.5"), "links[0].segments[1].from_bytes must be a whole number"},
      {with("\"from_bytes\": 0", "\"from_bytes\": 8"), "links[0].segments[0].from_bytes must be 0"},
      {with("numa", "rack"), "links[1].class must be one of shared-cache, numa"},
      {with(R"("numa", "transport": "shm")", R"("network", "transport": "mpi")"),
       "links[1] repeats"},
      {with("\"scan\": [", "\"sort\": [], \"scan\": ["), "local.sort must hold at least one"},
      {with("false", "0"), "origin.shared_cores must be true or false"},
  };
  for (const auto& damaged : cases) {
    EXPECT_TRUE(fails_with("site.json: " + damaged.second,
                           [&] { parse_profile(damaged.first, "site.json"); }));
  }
}

TEST(Profile, LoadsAFileOrSaysWhyNot) {
  const std::string file = testing::TempDir() + "profile-" + std::to_string(getpid()) + ".json";
  const auto load = [&] { return load_profile(file); };
  EXPECT_TRUE(fails_with(file + ": cannot read the profile: No such file", load));
  std::ofstream{file} << complete;
  EXPECT_EQ(load(), parse_profile(complete, "p"));
  std::filesystem::resize_file(file, 2 << 20);
  EXPECT_TRUE(fails_with("larger than 1 MiB", load));
  std::filesystem::remove(file);
  EXPECT_TRUE(fails_with("Is a directory", [] { load_profile(testing::TempDir()); }));
}

TEST(Segments, HoldFromTheirOwnStartToTheNext) {
  const Segment segments[] = {{0, 1, 1}, {10, 100, 2}};
  EXPECT_EQ(seconds_for(segments, 0), 1);
  EXPECT_EQ(seconds_for(segments, 9), 10);
  EXPECT_EQ(seconds_for(segments, 10), 120);
}

}  // namespace
}  // namespace xorcube
