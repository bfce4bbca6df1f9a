wavelane_add_device_test(kernel_tests product_test.cpp setup_test.cpp vector_test.cpp)
