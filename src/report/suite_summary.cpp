#include <set>

#include "core/formatted.hpp"
#include "core/units.hpp"
#include "report/results_columns.hpp"
#include "report/results_page.hpp"

namespace gpubench {
namespace {

/// Builds one device's summary out of its best result at each kind of work.
class Summary {
 public:
  Summary(const Report& report, const std::vector<Figures>& figures, std::optional<u32> device) {
    for (size_t i = 0; i < figures.size(); ++i) {
      if (report.results[i].device == device && figures[i].items_per_s)
        rows_.push_back({&report.results[i], figures[i]});
    }
    const Gpu* gpu = report.machine.gpu(device);
    table_.heading = "Summary: " + (gpu != nullptr ? formatted("{} (GPU {})", gpu->name, gpu->index)
                                                   : report.machine.cpu.name.value_or("CPU"));

    const u64 in_cache_size = MiB;  // the latency-bound size says nothing of memory
    add_bandwidth("Memory bandwidth",
                  [&](const Case& c) { return c.memory != Memory::pinned && c.size > in_cache_size; });
    for (const Type type : {Type::f32, Type::f64}) {
      if (const Row* row =
              best(&Figures::items_per_s, [&](const Case& c) { return c.kernel == "pi" && c.type == type; })) {
        add(name_of(type) + " rate", rounded_text(row->figures.items_per_s.value_or(0) / 1e9) + " Gsteps/s",
            describe(row->result->asked));
      }
    }
    if (gpu != nullptr && gpu->timer_floor_s)
      add("Launch latency", seconds_text(*gpu->timer_floor_s), "an empty kernel");
    add_bandwidth("Transfer to the GPU", [](const Case& c) { return c.memory == Memory::pinned && c.kernel == "sum"; });
    add_bandwidth("Transfer both ways",
                  [](const Case& c) { return c.memory == Memory::pinned && c.kernel == "square"; });
  }

  [[nodiscard]] const Table& table() const { return table_; }

 private:
  template <class Filter>
  [[nodiscard]] const Row* best(std::optional<double> Figures::* figure, Filter filter) const {
    const Row* found = nullptr;
    for (const Row& row : rows_) {
      if (filter(row.result->asked) && row.figures.*figure > (found != nullptr ? found->figures.*figure : 0.0))
        found = &row;
    }
    return found;
  }

  template <class Filter>
  void add_bandwidth(const char* name, Filter filter) {
    const Row* row = best(&Figures::bytes_per_s, filter);
    if (row == nullptr) return;
    const auto share = row->figures.peak_fraction;
    add(name,
        rounded_text(row->figures.bytes_per_s.value_or(0) / 1e9) + " GB/s" +
            (share ? ", " + percent_text(*share, 1) + " of peak" : ""),
        describe(row->result->asked));
  }

  void add(const std::string& name, const std::string& figure, const std::string& source) {
    table_.rows.push_back({{name}, {figure, Tone::strong}, {source, Tone::faint}});
  }

  std::vector<Row> rows_;
  Table table_{.columns = std::vector<Column>(3)};
};

}  // namespace

std::vector<Table> suite_summary(const Report& report) {
  if (!report.settings.suite) return {};
  const std::vector<Figures> figures = figures_of(report);
  std::set<std::optional<u32>> devices;
  for (const Result& result : report.results) {
    if (result.timed()) devices.insert(result.device);
  }
  std::vector<Table> tables;
  tables.reserve(devices.size());
  for (const auto device : devices) tables.push_back(Summary(report, figures, device).table());
  return tables;
}

}  // namespace gpubench
