// A frozen encoder, a two-layer biLSTM and a CRF.
import 'scibert.libsonnet'
