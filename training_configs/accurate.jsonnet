local common = import 'common.libsonnet';

{
  task: 'adapted_encoder',
  model: common.specter {
    // The top layers were tuned for whole documents, and add little for their cost.
    layers: 9,
    rank: 16,
  },
  preprocessing: { window: 128, window_margin: 24 },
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
}
