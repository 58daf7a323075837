shapejit_add_test(cache SOURCES disk_cache_test.cpp USES cache)
