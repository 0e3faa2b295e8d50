"""What learns and measures: fitting, augmentation, evaluation and wrapper induction."""
