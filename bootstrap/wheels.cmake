# The ROS 2 wheels' Python message targets list include folders of the machine that built them,
# which CMake refuses. The headers that matter also arrive through the C targets.
function(forget_build_machine_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

cmake_language(DEFER CALL forget_build_machine_folders)

# Nearly all of a generated C++ file's compile time goes on the same headers, so join the files.
# The introspection files cannot be joined: they use templates that later ones specialise.
function(compile_typesupport_as_one)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_typesupport_(cpp|fastrtps_c|fastrtps_cpp)$")
  set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

cmake_language(DEFER CALL compile_typesupport_as_one)
