report_sources = files(
  'json_node.cpp',
  'json_text.cpp',
  'machine_page.cpp',
  'markdown.cpp',
  'printable.cpp',
  'read_report.cpp',
  'results_columns.cpp',
  'results_footer.cpp',
  'results_page.cpp',
  'results_tables.cpp',
  'suite_summary.cpp',
  'terminal.cpp',
  'write_json.cpp',
)
subdir('html')
