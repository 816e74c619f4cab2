// For the paper's Table 3: the variant with characters, on one corpus alone.
local common = import 'common.libsonnet';

(import 'scibert_char.jsonnet') + {
  chemner+:: {
    data+: {
      train: [common.data + '/text/merged/chemdner.train.conll'],
      dev: [common.data + '/text/merged/chemdner.dev.conll'],
    },
  },
}
