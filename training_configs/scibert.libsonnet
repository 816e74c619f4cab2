// What the NER paper's three variants share. `chemner train` reads the hidden field `chemner`,
// and `allennlp train` the others, which follow from it.
local common = import 'common.libsonnet';
local encoder = common.variable('CHEMNER_ENCODER', 'allenai/scibert_scivocab_cased');
local is_specter = encoder == common.specter_name;

{
  local own = self.chemner,

  chemner:: {
    task: 'scibert',
    model: {
      local is_frozen = self.is_frozen,
      encoder: encoder,
      revision: if is_specter then common.specter_revision else 'main',
      is_frozen: true,
      // SPECTER's top layers were tuned for whole documents, so it is read lower down.
      layers: if !is_specter then [12] else if is_frozen then [2, 4, 6, 8] else [6],
      // In word pieces, without [CLS] and [SEP].
      window: 508,
      lstm: { hidden: 200, layers: 2 },
      dropout: 0.25,
    },
    data: {
      train: [common.data + '/text/merged/merged.train.conll'],
      dev: [common.data + '/text/merged/merged.dev.conll'],
      // The labels that mean a chemical, or null for all.
      labels: null,
      // Where a frozen encoder's vectors are kept: 3 GB for the merged corpus.
      features: 'runs/features',
      tokens_per_batch: 1000,
    },
    trainer: common.trainer {
      epochs: 2,
      learning_rate: 2e-3,
      weight_decay: 0,
      // How often the development split is scored, and how the best of those is chosen:
      // by f1, or by the paper's best precision with recall above 85%.
      checks: 2,
      select: 'f1',
    },
  },

  random_seed: own.trainer.seed,
  dataset_reader: { type: 'chemner', labels: own.data.labels },
  train_data_path: own.data.train,
  validation_data_path: own.data.dev,
  model: {
    type: 'chemner',
    settings: own.model,
    features: own.data.features,
    select: own.trainer.select,
    bfloat16: own.trainer.bfloat16,
  },
  data_loader: {
    batch_sampler: {
      type: 'max_tokens_sampler',
      max_tokens: own.data.tokens_per_batch,
      sorting_keys: ['tags'],
      padding_noise: 0.001,
    },
  },
  trainer: {
    num_epochs: own.trainer.epochs,
    optimizer: { type: 'adam', lr: own.trainer.learning_rate, betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'polynomial_decay', warmup_steps: 50 },
    grad_norm: own.trainer.max_gradient_norm,
    validation_metric: '+merit',
  },
}
