# To add a kernel, add its folder here.
kernel_folders = [
  'square',
  'square_sum',
  'add',
  'sum',
  'pi',
]

kernel_sources = files(
  'common/builtin_problem.cpp',
  'common/inputs.cpp',
  'common/pipeline.cpp',
  'common/recipe.cpp',
  'common/staging.cpp',
  'common/verifier.cpp',
)
cuda_sources += 'kernels/common/device_arrays.cu'

declarations = []
calls = []
foreach folder : kernel_folders
  kernel_sources += files(folder / 'kernel.cpp')
  cuda_sources += 'kernels' / folder / 'gpu.cu'
  cub_sources += 'kernels' / folder / 'cub.cu'
  declarations += 'namespace @0@ { Builtin builtin(); }'.format(folder)
  calls += folder + '::builtin()'
endforeach

kernel_sources += configure_file(
  input: 'catalog.cpp.in',
  output: 'catalog.cpp',
  configuration: {'DECLARATIONS': '\n'.join(declarations), 'CALLS': ', '.join(calls)},
)
