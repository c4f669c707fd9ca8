package io.millrace.columns;

/** A column that rows are grouped by. Only strings can be {@code indexed} by bitmaps. */
public record Dimension(String name, ValueType type, boolean indexed) {}
