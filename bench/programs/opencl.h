// The few OpenCL built-in functions that CLBlast and the tests call, so that they compile for AMDGPU without ROCm's libraries.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define BUILTIN __attribute__((overloadable, always_inline))
#define BY_AXIS(name) (axis == 0 ? __builtin_amdgcn_##name##_x() : axis == 1 ? __builtin_amdgcn_##name##_y() : __builtin_amdgcn_##name##_z())

BUILTIN static size_t local_id(uint axis) { return BY_AXIS(workitem_id); }
BUILTIN static size_t group_id(uint axis) { return BY_AXIS(workgroup_id); }
BUILTIN static size_t local_size(uint axis) { return BY_AXIS(workgroup_size); }
BUILTIN static size_t global_size(uint axis) { return BY_AXIS(grid_size); }
#define get_local_id local_id
#define get_group_id group_id
#define get_local_size local_size
#define get_global_size global_size
#define get_global_id(axis) (group_id(axis) * local_size(axis) + local_id(axis))
#define get_num_groups(axis) ((size_t)((uint)global_size(axis) / (uint)local_size(axis)))

#define barrier(flags) \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define fabs __builtin_elementwise_abs
#define sqrt __builtin_elementwise_sqrt
#define mad __builtin_elementwise_fma
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
