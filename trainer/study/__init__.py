"""The comparison of Niemietz et al.: every reduction, template, segment and estimator, scored two ways."""
