"""From strings to terms: normalising, scripts and languages."""
