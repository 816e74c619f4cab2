// The shipped `image2smiles`.
local common = import 'common.libsonnet';

{
  task: 'image2smiles',
  model: {
    trunk: { model: 'graph', channels: 64 },
    decoder: { width: 192, heads: 6, layers: 3, hidden: 512, dropout: 0 },
  },
  // Each drawing is written from this many of its ends, in one batch.
  preprocessing: { longest_sequence: 500, starts: 3 },
  data: {
    folder: common.data,
    molecules: { chembl: 6, uspto_50k: 1.5, wikipedia: 1, moleculenet: 1, epa_dsstox: 0.3 },
    departures: { other_groups: 0.25, variable_positions: 0.7, print_habits: 0.3 },
    pictures_per_batch: 12,
    new_per_batch: 3,
    pool: 600,
    walks: 2,
    flash_cards: 96,
  },
  trainer: common.trainer {
    steps: 14500,
    decay_steps: 9500,
    learning_rate: 1.2e-3,
    weight_decay: 0.05,
  },
}
