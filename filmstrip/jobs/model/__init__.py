"""Train and evaluate models on people's judgements."""
