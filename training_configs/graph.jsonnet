local common = import 'common.libsonnet';

{
  task: 'graph',
  model: { widths: [64, 96, 128], bond_hidden: 192, reader_hidden: 128 },
  data: {
    folder: common.data,
    // The share of drawings that each list of molecules gives.
    molecules: {
      chembl: 3, uspto_50k: 1.5, uspto_mit: 1.5, wikipedia: 2, moleculenet: 1, coconut: 0.6,
      npclassifier: 0.4, chembl_ring_systems: 0.4, epa_dsstox: 0.4, pubchem_common: 0.3,
      chebi20: 0.2, qm9_sample: 0.1,
    },
    pool: 1000,
    new_per_batch: 4,
    crops_per_batch: 16,
    crop_size: 128,
    strip_width: 3072,
  },
  // The most images to take from each set's tuning split.
  calibration: { sets: { uspto: 1000, uob: 700, clef: 341, jpo: 141, usan: 120 } },
  trainer: common.trainer {
    steps: 41000,
    decay_steps: 26000,
    learning_rate: 2e-3,
    weight_decay: 0.05,
    max_gradient_norm: 5.0,
  },
}
