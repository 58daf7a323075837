shapejit_add_layer(experiment
  SOURCES experiment.cpp problem.cpp resample.cpp result_file.cpp result_folder.cpp shard.cpp
          tally.cpp
  USES base options series views block model model_file evaluate)
