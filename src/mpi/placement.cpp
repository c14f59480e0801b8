#include "deephinge/mpi/placement.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "deephinge/base/control_groups.hpp"
#include "deephinge/base/text.hpp"

namespace deephinge::mpi {
namespace {

std::vector<int> processors_of(pid_t process) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(process, sizeof mask, &mask);
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &mask)) processors.push_back(processor);
  }
  return processors;
}

void bind_to(std::span<const int> processors) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int processor : processors) CPU_SET(processor, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

std::string first_line_of(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// Whether Open MPI bound this process without being asked to. Version 4 passes on what the user asks for in variables.
/// Version 5 does not, so only mpirun's own children can tell, from its command line.
bool bound_by_default() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  constexpr std::array kRequests{"OMPI_MCA_hwloc_base_binding_policy",    "OMPI_MCA_rmaps_base_mapping_policy",
                                 "OMPI_MCA_hwloc_base_cpu_set",           "OMPI_MCA_hwloc_base_cpu_list",
                                 "OMPI_MCA_rmaps_rank_file_path",         "OMPI_MCA_orte_rankfile",
                                 "PRTE_MCA_hwloc_default_binding_policy", "PRTE_MCA_rmaps_default_mapping_policy",
                                 "PRTE_MCA_hwloc_default_cpu_list"};
  if (std::ranges::any_of(kRequests, is_set)) return false;
  if (!is_set("PRTE_LAUNCHED")) return is_set("OMPI_MCA_orte_bound_at_launch");
  return processors_of(0) != processors_of(getppid()) &&
         leaves_binding_to_default(first_line_of(fmt::format("/proc/{}/cmdline", getppid())));
}

/// The tightest limit on processor time, in processors, of this process's control groups.
std::optional<double> processor_quota() {
  std::optional<double> tightest;
  for (const auto& folder : control_group_folders("cpu")) {
    // Either version of the interface gives a quota and then its period.
    std::istringstream numbers(fmt::format("{} {} {}", first_line_of(folder / "cpu.max"),
                                           first_line_of(folder / "cpu.cfs_quota_us"),
                                           first_line_of(folder / "cpu.cfs_period_us")));
    if (double quota = 0, period = 0; numbers >> quota >> period && quota > 0) {
      tightest = std::min(tightest.value_or(HUGE_VAL), quota / period);
    }
  }
  return tightest;
}

}  // namespace

bool leaves_binding_to_default(std::string_view command) {
  const auto has = [&](const char* part) { return command.find(part) != std::string_view::npos; };
  return command.starts_with("prterun") &&
         std::ranges::none_of(std::array{"-bind-to", "-map-by", "-cpu-list", "-cpu-set", "-cpus-per", "-rankfile",
                                         "binding_policy", "mapping_policy", "cpu_list"},
                              has);
}

int fair_threads(std::span<const int> own, std::span<const std::vector<int>> node, std::optional<double> quota) {
  double share = 0;
  for (const int processor : own) {
    const auto may_use = [&](const std::vector<int>& rank) { return std::ranges::count(rank, processor) > 0; };
    share += 1.0 / static_cast<double>(std::ranges::count_if(node, may_use));
  }
  if (quota) share = std::min(share, std::ceil(*quota) / static_cast<double>(node.size()));
  return std::max(1, static_cast<int>(share + 1e-6));
}

Placement place(Group& group, int threads) {
  // Containers on one machine have different host names but share its cores, and its boot id.
  const auto machines = group.exchange(first_line_of("/proc/sys/kernel/random/boot_id"));
  const auto& machine = machines[group.rank()];
  if (group.maximum(bound_by_default() ? 1 : 0) > 0) {
    const auto allowed = processors_of(getppid());
    const std::size_t ranks = std::ranges::count(machines, machine);
    const std::size_t place = std::count(machines.begin(), machines.begin() + group.rank(), machine);
    const std::size_t begin = allowed.size() * place / ranks;
    const std::size_t end = std::max(begin + 1, allowed.size() * (place + 1) / ranks);
    bind_to(std::span(allowed).subspan(begin, end - begin));
  }

  const auto own = processors_of(0);
  const auto lists = group.exchange(fmt::format("{}", fmt::join(own, " ")));
  std::vector<std::vector<int>> node;
  for (int rank = 0; rank < group.size(); ++rank) {
    if (machines[rank] != machine) continue;
    std::istringstream list(lists[rank]);
    node.emplace_back(std::istream_iterator<int>(list), std::istream_iterator<int>());
  }
  if (threads <= 0) threads = fair_threads(own, node, processor_quota());

  const auto most = static_cast<int>(group.maximum(threads));
  const auto fewest = static_cast<int>(-group.maximum(-threads));
  return {threads, fmt::format("{} on {}, {}{} a rank", counted(group.size(), "rank"),
                               counted(std::set(machines.begin(), machines.end()).size(), "node"),
                               fewest < most ? fmt::format("{} to ", fewest) : "", counted(most, "thread"))};
}

void with_threads(int threads, const std::function<void()>& work) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

}  // namespace deephinge::mpi
