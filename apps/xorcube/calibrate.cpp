#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include <xorcube/calibrate.hpp>
#include <xorcube/io.hpp>
#include <xorcube/together.hpp>

#include "command.hpp"

namespace xorcube::cli {
namespace {

/// mpirun pipes a rank's error stream and gives its output a pseudo-terminal, wherever they end up.
/// What a batch job lacks is a controlling terminal.
bool on_a_terminal() {
  return isatty(STDERR_FILENO) != 0 ||
         (isatty(STDOUT_FILENO) != 0 && std::ifstream{"/dev/tty"}.is_open());
}

/// One line that each step overwrites and the end clears.
void show_progress(std::string_view step, int done, int total) {
  const std::string line = done == total ? "" : fmt::format("[{}/{}] {}", done + 1, total, step);
  fmt::print(stderr, "{:<40}\r", line);
}

void require_different(Cube& cube, const std::string& profile, const std::string& report) {
  bool same = false;
  fail_together(cube, [&] {
    namespace fs = std::filesystem;
    same = cube.rank() == 0 && fs::weakly_canonical(fs::absolute(profile)) ==
                                   fs::weakly_canonical(fs::absolute(report));
  });
  if (cube.allreduce(int{same}, max) != 0) throw UsageError{"-o and --report name the same file"};
}

void run(Cube& cube, const Arguments& arguments) {
  const auto profile_file = arguments.find("output");
  const auto report_file = arguments.find("report");
  if (profile_file && report_file) require_different(cube, *profile_file, *report_file);

  const Calibration calibration =
      calibrate(cube, {.all_pairs = arguments.has("all-pairs"),
                       .progress = on_a_terminal() ? show_progress : nullptr});
  // The table goes first, so that a file that cannot be written does not cost the figures too.
  std::string report;
  fail_together(cube, [&] {
    if (cube.rank() != 0) return;
    fmt::print("{}", to_text(calibration));
    if (report_file) report = to_html(calibration);
  });
  if (profile_file) io::write_text(cube, *profile_file, to_json(calibration.profile));
  if (report_file) io::write_text(cube, *report_file, report);
}

const Registration registration{{
    .name = "calibrate",
    .summary = "Measure τ, μ and γ, the costs from which algorithms are chosen",
    .options = {{"output,o", "PROFILE", "write the profile, for --profile or XORCUBE_PROFILE"},
                {"report", "HTML", "write a page with the curves and a map of the links"},
                {"all-pairs", nullptr, "time every pair of nodes, and name the slow ones"}},
    .example = "mpirun -n 2 xorcube calibrate -o profile.json --report report.html",
    .run = run,
    .writes_profile = true,
}};

}  // namespace
}  // namespace xorcube::cli
