"""The press-side agent: force samples in, wear per stroke out."""
