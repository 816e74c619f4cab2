local common = import 'common.libsonnet';

{
  task: 'word_lstm',
  // Of the encoder, only the vocabulary and the embedding table are used.
  model: common.specter {
    embedding_width: 192,
    filters: 160,
    width: 192,
    hidden: 160,
    dropout: 0.2,
  },
  preprocessing: { window: 512, window_margin: 32 },
  data: {
    folder: common.data,
    // How often each corpus is seen in an epoch.
    corpora: { chemdner: 1, bc5cdr: 1, matscholar: 2, matscholar_restored: 0.7, mulms: 0.7, mspt: 1.5 },
    swap_share: 0.15,
    names_alone: 2500,
    longest_passage: 200,
    tokens_per_batch: 2560,
  },
  trainer: common.trainer {
    steps: 8000,
    decay_steps: 6000,
    learning_rate: 3e-3,
    weight_decay: 0.02,
  },
}
