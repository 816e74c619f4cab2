// A frozen encoder beside a character CNN, a two-layer biLSTM and a CRF.
(import 'scibert.libsonnet') + {
  chemner+:: {
    model+: { characters: { embedding_width: 32, filters: 128, size: 3 } },
  },
}
