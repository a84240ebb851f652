add_executable(bare_loop bare_loop.cpp)
target_link_libraries(bare_loop PRIVATE PkgConfig::UMAD)

add_layer(lab/fake USES ibscope_fabric)
add_executable(fake_sizing sizing/main.cpp)
target_link_libraries(fake_sizing PRIVATE ibscope_collectors ibscope_lab_fake)

add_layer(lab/packets USES ibscope_fabric)
add_executable(congestion_accuracy packets/main.cpp)
target_link_libraries(congestion_accuracy PRIVATE ibscope_lab_packets)
