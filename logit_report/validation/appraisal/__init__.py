"""What `--prediction` adds: the bootstrap, the sample size needed, instability, subgroups and a points score."""
