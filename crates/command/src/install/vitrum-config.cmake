# vitrum::vitrum is libvitrum.so with its headers.
# vitrum::compat adds the headers for programs written for oneDNN or oneMKL.

if(NOT TARGET vitrum::vitrum)
  # The real path, since /lib is often a link to /usr/lib.
  get_filename_component(_vitrum_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_vitrum_prefix "${_vitrum_prefix}/../../.." ABSOLUTE)

  add_library(vitrum::vitrum SHARED IMPORTED)
  set_target_properties(vitrum::vitrum PROPERTIES
    IMPORTED_LOCATION "${_vitrum_prefix}/lib/libvitrum.so"
    IMPORTED_SONAME libvitrum.so
    INTERFACE_INCLUDE_DIRECTORIES "${_vitrum_prefix}/include")

  add_library(vitrum::compat INTERFACE IMPORTED)
  set_target_properties(vitrum::compat PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_vitrum_prefix}/include/compat"
    INTERFACE_LINK_LIBRARIES vitrum::vitrum)

  unset(_vitrum_prefix)
endif()
