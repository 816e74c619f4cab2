local variable(name, fallback) = if std.extVar(name) == '' then fallback else std.extVar(name);

{
  variable:: variable,
  data: variable('CHEMNER_DATA', 'data'),
  // It has the vocabulary of allenai/scibert_scivocab_cased, which it was trained from.
  specter_name:: 'sentence-transformers/allenai-specter',
  specter_revision:: '2c68eeca61259b2dd70c3f2628219f925df7031a',
  specter: {
    encoder: variable('CHEMNER_ENCODER', $.specter_name),
    revision: if self.encoder == $.specter_name then $.specter_revision else 'main',
  },
  // Made by scibert_matscholar.jsonnet.
  matscholar_model_labelled: {
    teacher: 'runs/scibert_matscholar', source: 'materials-abstracts', sentences: 11000,
  },
  trainer: {
    seed: 0,
    // Turn this off on a CPU that has no bfloat16 instructions.
    bfloat16: true,
    max_gradient_norm: 1.0,
    warmup_steps: 200,
    save_every: 500,
  },
}
