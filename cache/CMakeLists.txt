shapejit_add_layer(cache
  SOURCES database.cpp disk_cache.cpp entry.cpp folder.cpp index.cpp inventory.cpp management.cpp
          settings.cpp
  USES base
  LIBRARIES SQLite::SQLite3 Threads::Threads)
