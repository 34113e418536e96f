# The ROS 2 wheels' Python message targets list include folders of the machine that built them,
# which CMake refuses. The headers that matter also arrive through the C targets.
function(forget_build_machine_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

cmake_language(DEFER CALL forget_build_machine_folders)
