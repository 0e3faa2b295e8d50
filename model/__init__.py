"""What predicts: the encoder, the tagger, decoding, wrappers and the model folder."""
