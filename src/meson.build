cuda_sources = []
unit_test_sources = []
subdir('core')
subdir('host')
subdir('report')
subdir('cli')
subdir('gpu')
subdir('kernels')

source_root = include_directories('.')

# Everything that needs no CUDA header. None of it is timed, so it is optimised lightly and builds sooner.
portable_library = static_library(
  'portable',
  core_sources + host_sources + report_sources + cli_sources,
  cpp_args: '-fopenmp',
  override_options: ['optimization=' + (get_option('optimization') == '3' ? '1' : get_option('optimization'))],
  dependencies: [fmt, json, cli11],
)
portable = declare_dependency(link_with: portable_library, include_directories: source_root, dependencies: [fmt, json])

device_library = static_library(
  'device',
  compile_cuda.process(all_cub_source),
  compile_cuda.process(cuda_sources, preserve_path_from: meson.current_source_dir()),
  gpu_sources + kernel_sources,
  versions_source,
  cpp_args: '-fopenmp',
  dependencies: [portable, cuda_runtime],
)
everything = declare_dependency(
  link_with: device_library,
  dependencies: [portable, cuda_runtime],
  link_args: static_runtimes,
)
