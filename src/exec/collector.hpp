// From the logs of a program's runs to results. However many launches there were, it keeps exact
// counts and totals, and a bounded random choice of their times.
#pragma once

#include <istream>
#include <map>
#include <random>
#include <unordered_map>

#include "exec/log.hpp"
#include "model/report.hpp"

namespace gpubench::exec {

/// How long at least one of many intervals was open. They may come out of order, but one that is
/// later than tens of thousands of its successors is taken to overlap none of them.
class BusyTime {
 public:
  void add(u64 start_ns, u64 end_ns);
  [[nodiscard]] u64 total_ns();

 private:
  void settle_all_but(size_t kept);

  std::vector<std::pair<u64, u64>> recent_;
  u64 settled_ns_ = 0;
};

/// What one run's logs held besides times.
struct Account {
  u64 processes = 0;  ///< that started CUDA
  u64 launches = 0;   ///< of kernels, copies and memsets, whether they have a row or not
  // Reasons why the rest is not the whole story:
  u64 dropped = 0;
  u64 unfinished = 0;   ///< launches with no time
  u64 without_row = 0;  ///< launches of cases past the limit
  u64 cut_short = 0;    ///< processes whose log has no end
  bool no_cupti = false;
  bool contested = false;
  std::optional<std::string> refusal;
};

class Collector {
 public:
  /// Only names that contain one of `wanted`, if there are any, get rows.
  Collector(u64 planned_runs, Strings wanted);

  void start_run(double wall_s);
  /// One process's log, of the current run.
  void read(std::istream& log);
  [[nodiscard]] const Account& account() const { return account_; }

  /// Gives the report the results and the wall time of the runs so far.
  void fill(Report& report);

  [[nodiscard]] u64 most_cases() const { return most_cases_; }
  /// Of every kernel and transfer that was met.
  [[nodiscard]] Strings names() const;

 private:
  struct Name {
    std::string full;    ///< with its parameters
    std::string plain;   ///< without
    std::string suffix;  ///< " #2", where two files each keep a kernel of one name to themselves
    bool wanted = false;
  };
  struct Key {
    const Name* name;
    Event event;
    u32 device;
    u64 amount;
    Dim3 grid;
    Dim3 block;

    auto operator<=>(const Key&) const = default;
  };
  /// One case in one run.
  struct Launches {
    u64 count = 0;
    u64 total_ns = 0;
    std::vector<double> samples_s;
  };
  struct Series {
    u32 registers = 0;
    std::map<size_t, Launches> by_run;
  };
  struct Clock {
    double wall_s = 0;
    double kernels_s = 0;
    double busy_s = 0;
  };

  const Name& name_of_symbol(const std::string& symbol);
  void add_launch(const LogEntry& entry, const Name& name);
  void make_room_for_samples();
  [[nodiscard]] Result result_of(const Key& key, const Series& series, bool overloaded) const;

  u64 planned_runs_;
  u64 most_cases_;
  u64 allowance_;  ///< of samples, for one case in one run
  Strings wanted_;
  std::map<std::string, Name> names_;     ///< by symbol
  std::map<std::string, u64> namesakes_;  ///< how many have each full name
  std::map<Key, Series> cases_;
  std::vector<Clock> runs_;
  std::mt19937_64 random_;
  // Of the current run:
  Account account_;
  BusyTime kernels_;
  BusyTime busy_;
};

}  // namespace gpubench::exec
