// The output flags, and the writing of every format that they ask for.
#pragma once

#include <functional>
#include <span>

#include "cli/command.hpp"
#include "host/files.hpp"
#include "model/report.hpp"
#include "render/document.hpp"

namespace gpubench::cli {

enum class Format { json, csv, markdown, html };
constexpr auto spellings(Format) { return std::array{"json", "csv", "markdown", "html"}; }

struct OutputOptions {
  std::vector<std::pair<Format, std::string>> files;
  bool quiet = false;
  std::string color = "auto";
};

/// --json and its like, -q and --color.
void add_output_flags(Command& command, OutputOptions& options,
                      const std::vector<Format>& formats = {Format::json, Format::csv,
                                                            Format::markdown, Format::html});

/// A command's findings in each format. Only what is asked for is rendered.
struct Renderers {
  std::function<Document(size_t width)> page;  ///< for the terminal and for Markdown
  std::function<std::string()> json;
  std::function<std::string()> csv;
  std::function<std::string()> html;
  std::function<Document()> markdown;  ///< where that is not the terminal's page
};

/// For one live run or for saved ones. The reports must outlive the renderers.
Renderers report_renderers(std::span<const Report> reports);

/// Where a command's findings go.
class Outputs {
 public:
  /// Refuses a path that cannot be written, and two outputs to one place.
  explicit Outputs(const OutputOptions& options);

  /// Refuses an output that would replace one of these inputs.
  void protect(const Strings& inputs) const;

  /// Refuses an output that would replace code or saved results: `fleet --json nodes/*.json` has
  /// left out its own file name. --json may replace a file of our own results if that is an earlier
  /// output of this command.
  using IsEarlierOutput = std::function<bool(const std::string& path)>;
  void protect_results(const IsEarlierOutput& is_earlier_output = {}) const;

  /// Tries every output before it throws for those that failed.
  void write(const Renderers& renderers) const;

  /// The first --json file that can be written again and again, and read back; or null.
  [[nodiscard]] const host::Destination* journal() const;

  enum class Files { all, existing };
  /// Leaves these regular files alone. Returns whether there were any.
  bool drop_files(Files which);

  [[nodiscard]] bool shows_page() const;

 private:
  struct Output {
    Format format;
    host::Destination destination;
  };

  std::vector<Output> outputs_;
  Terminal terminal_;
  bool quiet_;
};

}  // namespace gpubench::cli
