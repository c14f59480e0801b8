// A group of ranks that sum, broadcast and fail together. One process is a group of one, and never starts MPI.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace deephinge::mpi {

/// Every rank must make the same calls in the same order, from the thread that made the group.
///
/// Each call first asks whether any rank has failed. A rank that throws inside together() answers that question in
/// place of the call that it will never make, so all ranks throw its error and none is left waiting.
class Group {
 public:
  /// This process alone.
  Group() = default;
  /// All ranks of the job, if a launcher such as mpirun or srun started this process; otherwise this process alone.
  static Group world();

  /// Ends MPI if world() started it. Not a destructor's job: MPI_Finalize waits for all ranks, even while unwinding.
  void finish();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool root() const { return rank_ == 0; }

  /// Runs `work` on every rank. If it throws on any, it throws on all, with the cause and the rank.
  void together(const std::function<void()>& work);

  /// Replaces `values` by their sums over the ranks, modulo 2^64.
  void sum(std::span<std::int64_t> values);
  double maximum(double value);
  std::int64_t common_bits(std::int64_t mask);

  /// From the root to all ranks.
  void broadcast(std::initializer_list<std::span<std::byte>> parts);
  template <class T>
  void broadcast(std::span<T> values) {
    broadcast({std::as_writable_bytes(values)});
  }
  void broadcast(std::string& text);

  /// On the root, all ranks' values in rank order; elsewhere nothing.
  template <class T>
  std::vector<T> gather(std::vector<T> values) {
    gather_bytes(std::as_bytes(std::span(values)), [&](std::size_t bytes) {
      values.resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(values));
    });
    return root() ? std::move(values) : std::vector<T>();
  }

  /// On every rank, all ranks' texts.
  std::vector<std::string> exchange(std::string_view text);

 private:
  void agree(const std::exception_ptr& own_failure = {});
  /// `grow` extends the root's own bytes to the total size.
  void gather_bytes(std::span<const std::byte> own, const std::function<std::span<std::byte>(std::size_t)>& grow);

  int rank_ = 0;
  int size_ = 1;
  bool started_mpi_ = false;
  std::exception_ptr agreed_failure_;
};

}  // namespace deephinge::mpi
