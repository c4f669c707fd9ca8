package io.millrace.ingest;

/** Values of a numeric column that were stored as null because they are not numbers. */
public record Nulled(String column, long count, String example) {}
