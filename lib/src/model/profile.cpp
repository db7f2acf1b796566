// Format 1 of the profile. Stored profiles must stay readable, so a key is never renamed or given a
// new meaning, a new key is optional, and unknown keys are ignored.
#include <xorcube/profile.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

/// Keys are written in a readable order. Keeping that when reading would take quadratic time.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t current_format = 1;
constexpr std::size_t largest_file = std::size_t{1} << 20;
/// Far above any real figure, and low enough that no price overflows.
constexpr double largest_figure = 1e9;

constexpr std::array transports{Transport::shm, Transport::mpi};

/// A value that knows where it stands in the document, so that a complaint can name it.
class Field {
 public:
  Field(const Json& value, std::string_view source, std::string path)
      : value_{&value}, source_{source}, path_{std::move(path)} {}

  [[noreturn]] void reject(std::string_view problem) const {
    throw Error{fmt::format("{}: {} {}", source_, path_.empty() ? "the profile" : path_, problem)};
  }

  std::optional<Field> find(const std::string& key) const {
    if (!object().contains(key)) return std::nullopt;
    return member(key, value_->at(key));
  }

  Field operator[](const std::string& key) const {
    if (auto field = find(key)) return *std::move(field);
    member(key, *value_).reject("is missing");
  }

  std::vector<std::string> keys() const {
    std::vector<std::string> names;
    for (const auto& item : object().items()) names.push_back(item.key());
    return names;
  }

  std::vector<Field> elements() const {
    if (!value_->is_array()) reject("must be an array");
    std::vector<Field> fields;
    for (const Json& element : *value_) {
      fields.emplace_back(element, source_, fmt::format("{}[{}]", path_, fields.size()));
    }
    return fields;
  }

  double figure(double least = 0) const { return number(least, largest_figure); }

  std::size_t count() const {
    const double value = number(0, 0x1p53);
    if (value != std::floor(value)) reject(fmt::format("must be a whole number, not {}", value));
    return static_cast<std::size_t>(value);
  }

  bool flag() const {
    if (!value_->is_boolean()) reject("must be true or false");
    return value_->get<bool>();
  }

  std::string text() const {
    if (!value_->is_string()) reject("must be a string");
    return value_->get<std::string>();
  }

  template <class Enum, std::size_t N>
  Enum one_of(const std::array<Enum, N>& choices) const {
    const std::string given = text();
    std::vector<std::string_view> names;
    for (const Enum choice : choices) {
      if (name_of(choice) == given) return choice;
      names.push_back(name_of(choice));
    }
    reject(fmt::format("must be one of {}, not {}", fmt::join(names, ", "), value_->dump()));
  }

 private:
  const Json& object() const {
    if (!value_->is_object()) reject("must be an object");
    return *value_;
  }

  Field member(const std::string& key, const Json& value) const {
    return {value, source_, path_.empty() ? key : path_ + "." + key};
  }

  double number(double least, double most) const {
    if (!value_->is_number()) reject("must be a number");
    const auto value = value_->get<double>();
    if (value < least) reject(fmt::format("must be at least {}, not {}", least, value));
    if (value > most) reject(fmt::format("must be at most {}, not {}", most, value));
    return value;
  }

  const Json* value_;
  std::string_view source_;
  std::string path_;
};

std::vector<Segment> read_segments(const Field& field) {
  std::vector<Segment> segments;
  for (const Field& element : field.elements()) {
    const Field from = element["from_bytes"];
    const Segment segment{from.count(), element["tau"].figure(), element["mu"].figure()};
    if (segments.empty() && segment.from_bytes != 0) from.reject("must be 0");
    if (!segments.empty() && segment.from_bytes <= segments.back().from_bytes) {
      from.reject("must be above that of the segment before");
    }
    segments.push_back(segment);
  }
  if (segments.empty()) field.reject("must hold at least one segment");
  return segments;
}

Interval read_interval(const Field& field) {
  const double low = field["low"].figure();
  return {low, field["high"].figure(low)};
}

Link read_link(const Field& field) {
  Link link{.link_class = field["class"].one_of(every_link_class),
            .transport = field["transport"].one_of(transports),
            .tau = field["tau"].figure(),
            .mu = field["mu"].figure(),
            .segments = read_segments(field["segments"])};
  const auto gap = field.find("gap");
  link.gap = gap ? gap->figure() : link.tau;
  if (const auto part = field.find("exchange_segments")) {
    link.exchange_segments = read_segments(*part);
  }
  if (const auto part = field.find("contention")) link.contention = part->figure(1);
  if (const auto part = field.find("accuracy")) {
    link.accuracy = {read_interval((*part)["tau"]), read_interval((*part)["mu"]),
                     (*part)["median_error"].figure(), (*part)["worst_error"].figure()};
  }
  return link;
}

Origin read_origin(const Field& field) {
  return {field["host"].text(), field["mpi_library"].text(), field["ranks"].count(),
          field["nodes"].count(), field["shared_cores"].flag()};
}

Profile read_profile(const Field& root) {
  const Field format = root["format"];
  if (format.count() == 0) format.reject("must be at least 1");
  if (format.count() > current_format) {
    format.reject(fmt::format("is {}, newer than the {} that this release reads; calibrate again",
                              format.count(), current_format));
  }

  Profile profile;
  for (const Field& field : root["links"].elements()) {
    Link link = read_link(field);
    for (const Link& earlier : profile.links) {
      if (earlier.link_class == link.link_class && earlier.transport == link.transport) {
        field.reject("repeats the class and transport of an earlier link");
      }
    }
    profile.links.push_back(std::move(link));
  }
  if (const auto gamma = root.find("gamma")) profile.gamma = gamma->figure();
  if (const auto local = root.find("local")) {
    for (const std::string& work : local->keys()) {
      profile.local[work] = read_segments((*local)[work]);
    }
  }
  if (const auto origin = root.find("origin")) profile.origin = read_origin(*origin);
  return profile;
}

OrderedJson write(const std::vector<Segment>& segments) {
  OrderedJson json = OrderedJson::array();
  for (const auto& [from_bytes, tau, mu] : segments) {
    json.push_back({{"from_bytes", from_bytes}, {"tau", tau}, {"mu", mu}});
  }
  return json;
}

OrderedJson write(const Interval& interval) {
  return {{"low", interval.low}, {"high", interval.high}};
}

OrderedJson write(const Link& link) {
  OrderedJson json{{"class", name_of(link.link_class)},
                   {"transport", name_of(link.transport)},
                   {"tau", link.tau},
                   {"mu", link.mu},
                   {"gap", link.gap},
                   {"contention", link.contention},
                   {"segments", write(link.segments)}};
  if (!link.exchange_segments.empty()) json["exchange_segments"] = write(link.exchange_segments);
  if (const auto& accuracy = link.accuracy) {
    json["accuracy"] = {{"tau", write(accuracy->tau)},
                        {"mu", write(accuracy->mu)},
                        {"median_error", accuracy->median_error},
                        {"worst_error", accuracy->worst_error}};
  }
  return json;
}

}  // namespace

std::string to_json(const Profile& profile) {
  OrderedJson json{{"format", current_format}};
  if (const auto& origin = profile.origin) {
    json["origin"] = {{"host", origin->host},
                      {"mpi_library", origin->mpi_library},
                      {"ranks", origin->ranks},
                      {"nodes", origin->nodes},
                      {"shared_cores", origin->shared_cores}};
  }
  json["links"] = OrderedJson::array();
  for (const Link& link : profile.links) json["links"].push_back(write(link));
  json["gamma"] = profile.gamma;
  for (const auto& [work, segments] : profile.local) json["local"][work] = write(segments);
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

Profile parse_profile(std::string_view json, std::string_view source) {
  Json document;
  try {
    document = Json::parse(json, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.…] the reason"
    throw Error{fmt::format("{}: not valid JSON: {}", source, what.substr(what.find(' ') + 1))};
  }
  return read_profile(Field{document, source, ""});
}

Profile load_profile(const std::filesystem::path& file) {
  const auto unreadable = [&] {
    const std::string reason = std::generic_category().message(errno);
    return Error{fmt::format("{}: cannot read the profile: {}", file.string(), reason)};
  };
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream{std::fopen(file.c_str(), "rb")};
  if (!stream) throw unreadable();

  std::string text;
  std::array<char, 4096> block{};
  while (const std::size_t length = std::fread(block.data(), 1, block.size(), stream.get())) {
    text.append(block.data(), length);
    if (text.size() > largest_file) {
      throw Error{fmt::format("{}: not a profile: it is larger than 1 MiB", file.string())};
    }
  }
  if (std::ferror(stream.get()) != 0) throw unreadable();
  return parse_profile(text, file.string());
}

}  // namespace xorcube
