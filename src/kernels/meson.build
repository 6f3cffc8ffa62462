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
cuda_sources += {'device_arrays': files('common/device_arrays.cu')}

declarations = []
calls = []
cub_includes = []
foreach folder : kernel_folders
  kernel_sources += files(folder / 'kernel.cpp')
  cuda_sources += {folder: files(folder / 'gpu.cu')}
  declarations += 'namespace @0@ { Builtin builtin(); }'.format(folder)
  calls += folder + '::builtin()'
  cub_includes += '#include "kernels/@0@/cub.cu"'.format(folder)
endforeach

kernel_sources += configure_file(
  input: 'catalog.cpp.in',
  output: 'catalog.cpp',
  configuration: {'DECLARATIONS': '\n'.join(declarations), 'CALLS': ', '.join(calls)},
)
all_cub_source = configure_file(
  input: 'all_cub.cu.in',
  output: 'all_cub.cu',
  configuration: {'INCLUDES': '\n'.join(cub_includes)},
)
cuda_sources += {'all_cub': all_cub_source}
