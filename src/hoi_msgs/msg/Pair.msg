# An object within a person's reach, and the features of the two together.

SeenObject object
FeatureGroups groups
