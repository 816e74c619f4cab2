local common = import 'common.libsonnet';

{
  task: 'adapted_encoder',
  model: common.specter {
    // The top layers were tuned for whole documents, and add little for their cost.
    layers: 9,
    rank: 16,
  },
  // In use, its scores are averaged with its partner's.
  preprocessing: { window: 128, window_margin: 24, partner: 'fast', threshold: 0.55 },
  data: {
    folder: common.data,
    corpora: { chemdner: 1, bc5cdr: 0.7, matscholar: 1.3, matscholar_restored: 0.4, mulms: 0.4, mspt: 1 },
    swap_share: 0.07,
    names_alone: 1000,
    longest_passage: 128,
    tokens_per_batch: 1024,
  },
  trainer: common.trainer {
    steps: 4000,
    decay_steps: 3200,
    warmup_steps: 60,
    learning_rate: 7e-4,
    weight_decay: 0.01,
    save_every: 200,
  },
  // Matscholar is small, and its rules differ from CHEMDNER's, so the run ends with more of it.
  later_stages: [
    {
      data: {
        corpora: { chemdner: 0.3, bc5cdr: 0.1, matscholar: 2.5, matscholar_restored: 0.15, mulms: 0.1, mspt: 0.3 },
        names_alone: 300,
      },
      trainer: { steps: 5000, decay_steps: 1000, learning_rate: 5e-4 },
    },
    {
      data: {
        corpora: { chemdner: 0.15, bc5cdr: 0.05, matscholar: 1.5, matscholar_model_labelled: 0.8, matscholar_restored: 0.05, mulms: 0.05, mspt: 0.2 },
        matscholar_model_labelled: common.matscholar_model_labelled,
        materials_swap_share: 0.1,
      },
      trainer: { steps: 5800, decay_steps: 800 },
    },
  ],
  calibration: { corpora: ['chemdner'], most: 300 },
}
