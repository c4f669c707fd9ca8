package io.millrace.ingest;

import org.jspecify.annotations.Nullable;

/** A listed column that has had no value, and the input's field that may have been meant. */
public record EmptyColumn(String column, @Nullable String similarField) {}
