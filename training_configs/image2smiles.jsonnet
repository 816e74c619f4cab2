// The paper's network and recipe: five passes over ten million pictures, on four GPUs.
local common = import 'common.libsonnet';

{
  task: 'image2smiles',
  model: {
    // The first two of ResNet-50's four stages.
    resnet_depths: [3, 4],
    decoder: { width: 512, heads: 8, layers: 6, hidden: 2048, dropout: 0.1 },
  },
  preprocessing: { longest_sequence: 300, starts: 1 },
  data: {
    folder: common.data,
    molecules: { chembl: 1 },
    departures: {},
    // All of these are for one process.
    pictures_per_batch: 32,
    new_per_batch: 32,
    pool: 32,
    walks: 1,
  },
  trainer: common.trainer {
    optimizer: 'radam',
    learning_rate: 3e-4,
    steps: 390000,
    warmup_steps: 1,
    decay_steps: 1,
    weight_decay: 0,
    workers: 8,
  },
}
