#include "deephinge/cli/main.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "console.hpp"
#include "deephinge/mpi/placement.hpp"
#include "invocation.hpp"
#include "signals.hpp"

namespace deephinge::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output: {}", std::strerror(errno));
  }
}

void run_and_tell(const project::ModelRequest& model, project::RunRequest request, const project::Context& context) {
  request.print = print;
  const auto summary = project::run(model, request, context);
  if (const auto& found = summary.certificate) {
    context.note(fmt::format("optimal: energy {:.8g}, gap {:.1e}, violation {:.1e}", found->energy, found->gap,
                             found->max_violation));
  }
  for (const auto& metric : summary.metrics) {
    std::string line = metric.predicate + ':';
    for (const auto& figure : metric.figures) line += fmt::format(" {} {:.4f},", figure.name, figure.value);
    context.note(line.substr(0, line.size() - 1));
  }
  if (!request.output.empty()) {
    context.note(fmt::format("wrote {} in {:.2f} s", request.output.string(), summary.total_seconds));
  }
}

int main(std::vector<std::string> arguments, mpi::Group& group, const project::Project::NetworkFactory& foreign) {
  Console console(group);
  const auto fail = [&](const char* kind, const std::exception& error, int code) {
    console.say(fmt::format("{}{}", kind, error.what()));
    return code;
  };
  // A file past its size limit should fail to be written, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::optional<StopSignals> signals;
  try {
    group.together([&] {
      const auto invocation = parse_arguments(std::move(arguments), foreign);
      if (group.root()) print(invocation.text);
      if (!invocation.work) return;
      if (invocation.trains) signals.emplace();
      const auto placement = mpi::place(group, invocation.threads);
      if (invocation.trains || group.size() > 1) console.say("running " + placement.description);
      mpi::with_threads(placement.threads, [&] { invocation.work(console.context()); });
    });
    return kDone;
  } catch (const InputError& error) {
    return fail("error: ", error, kBadInput);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail("error: ", error, kBadInput);
  } catch (const SolveError& error) {
    return fail("error: ", error, kNotSolved);
  } catch (const Interrupted& error) {
    return fail("", error, kSignalBase + static_cast<int>(group.maximum(StopSignals::received())));
  } catch (const std::bad_alloc&) {
    return fail("error: ", std::runtime_error("out of memory"), kInternalFault);
  } catch (const std::exception& error) {
    return fail("internal error: ", error, kInternalFault);
  }
}

}  // namespace deephinge::cli
