package io.millrace.pipeline;

import org.jspecify.annotations.Nullable;

/** The field that holds an event's time, and the time to use for an event that lacks it. */
public record TimeField(String name, String format, @Nullable Long whenMissing) {}
