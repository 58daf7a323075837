shapejit_add_layer(experiment
  SOURCES evaluation.cpp experiment.cpp fitting.cpp problem.cpp resample.cpp result_file.cpp
          result_folder.cpp shard.cpp tally.cpp
  USES base options views rdst model prune datasets)
