// The encoder itself is trained, under a CRF.
(import 'scibert.libsonnet') + {
  chemner+:: {
    model+: { is_frozen: false, lstm:: null, dropout: 0.1 },
    trainer+: { epochs: 1, checks: 1, learning_rate: 7e-5, save_every: 200 },
  },
}
