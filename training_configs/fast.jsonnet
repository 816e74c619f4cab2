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
    corpora: { chemdner: 1, bc5cdr: 1, matscholar: 4, matscholar_restored: 0.7, mulms: 1, mspt: 1.5 },
    swap_share: 0.15,
    names_alone: 2500,
    homographs: 300,
    distil: {
      teacher: 'accurate',
      // How much of each unlabelled source the teacher labels.
      tokens: {
        'pubmed-abstracts': 300000, 'pmc-paragraphs': 250000, chemrxiv: 400000,
        'materials-abstracts': 200000, 'organic-procedures': 200000, 'arxiv-cond-mat': 50000,
      },
    },
    longest_passage: 200,
    tokens_per_batch: 2560,
  },
  calibration: { corpora: ['chemdner', 'bc5cdr'] },
  trainer: common.trainer {
    steps: 17000,
    decay_steps: 13000,
    learning_rate: 3e-3,
    weight_decay: 0.02,
  },
  later_stages: [
    {
      data: {
        corpora: { matscholar: 3, matscholar_model_labelled: 2 },
        matscholar_model_labelled: common.matscholar_model_labelled,
        materials_swap_share: 0.15,
      },
      trainer: { steps: 24000, decay_steps: 7000, learning_rate: 1.6e-3 },
    },
  ],
}
