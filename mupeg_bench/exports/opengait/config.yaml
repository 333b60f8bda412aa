# What OpenGait must know of this export. run.py lays it over the configuration of any model.
# Paths start from this file's folder.
data_cfg:
  dataset_name: $edition
  test_dataset_name: $edition
  dataset_root: data
  dataset_partition: partition.json
  data_in_use: null  # each sequence is one file
evaluator_cfg:
  eval_func: save_for_mupeg
trainer_cfg:
  with_test: false
mupeg_cfg:
  tier: $tier
