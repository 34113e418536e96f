Body body
FeatureGroups groups  # of the person alone
Pair[] pairs
