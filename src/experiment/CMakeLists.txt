shapejit_add_layer(experiment
  SOURCES experiment.cpp fitting.cpp problem.cpp resample.cpp result_file.cpp result_folder.cpp
          shard.cpp tally.cpp
  USES base options views transform model datasets)
